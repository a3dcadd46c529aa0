// Reads text files that people have edited or pasted, such as maui.cfg or the saved output of qstat. Such files may
// have a byte-order mark, non-breaking spaces from a web page, or a shell's prompt.
#pragma once

#include <string>
#include <string_view>

#include "base/os/file.hpp"

namespace lanai {

inline constexpr std::string_view non_breaking_space = "\xc2\xa0";

// The file's text without its byte-order mark. Throws Error, naming the file, if it cannot be read, is UTF-16 or
// compressed, or holds more than `max_bytes`. Where possible, the last two are detected before reading it all.
std::string read_text_file(const Path& path, std::size_t max_bytes);

// Like read_text_file(), but does not check that the content is plain text.
std::string read_file_of_at_most(const Path& path, std::size_t max_bytes);

// Whether the line is a shell's prompt, with or without a command: "$ qstat", "[root@head ~]# ", "me@head:~$ ls".
bool is_prompt(std::string_view line);

// Replaces each UTF-8 non-breaking space with an ordinary space.
void make_spaces_plain(std::string& text);

}  // namespace lanai
