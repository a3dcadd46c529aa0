// Text files as people save them: with a byte-order mark, or with the blanks of a web page.
#pragma once

#include <string>
#include <string_view>

#include "base/os/file.hpp"

namespace lanai {

inline constexpr std::string_view non_breaking_space = "\xc2\xa0";

// Without its byte-order mark. Throws Error, naming the file, if it cannot be read, is not plain text, or holds more
// than `max_bytes`. The last two are found without reading it all, where they can be.
std::string read_text_file(const Path& path, std::size_t max_bytes);

// The same, whatever the file holds.
std::string read_file_of_at_most(const Path& path, std::size_t max_bytes);

// Whether the line is a shell's prompt, with or without a command: "$ qstat", "[root@head ~]# ", "me@head:~$ ls".
bool is_prompt(std::string_view line);

// Each non-breaking space becomes a blank.
void make_spaces_plain(std::string& text);

}  // namespace lanai
