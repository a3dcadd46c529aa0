// Splits configuration files into settings: comments, continuation lines, indexes, attributes and #INCLUDE.
#pragma once

#include <string_view>
#include <vector>

#include "base/os/file.hpp"
#include "base/size.hpp"
#include "config/diagnostic.hpp"
#include "config/setting.hpp"

namespace lanai {

inline constexpr std::size_t max_config_bytes = 16 * megabyte;  // of one file

// `text` is what `file` holds. As in Maui, the settings of included files follow all of its own.
std::vector<Setting> lex_config(std::string_view text, const Path& file, Diagnostics& diagnostics);

// Throws Error if the file cannot be read, is too large or is not plain text.
std::string read_config_text(const Path& file);

}  // namespace lanai
