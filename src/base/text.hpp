// Small operations on text. Text is bytes: neither Maui nor TORQUE promises an encoding.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace lanai {

inline constexpr std::string_view blanks = " \t\r\n";

std::string_view trim(std::string_view text);
// The non-empty pieces between any of the separators.
std::vector<std::string_view> split(std::string_view text, std::string_view separators = blanks);
// What stands before and after the first of the separators. Without one, all of the text is before.
std::pair<std::string_view, std::string_view> cut(std::string_view text, std::string_view separators);
// The first line, without its LF, CRLF or CR, and what follows it.
std::pair<std::string_view, std::string_view> cut_line(std::string_view text);
// Like text.find(), but it does not stop at every byte that is the first of `wanted`.
std::size_t find_text(std::string_view text, std::string_view wanted, std::size_t from = 0);
std::string join(const std::vector<std::string>& parts, std::string_view separator);
// "a", "a and b", "a, b and c".
std::string join_as_list(const std::vector<std::string>& parts);

// In lines for a terminal. All but the first begin with `indent`.
std::string folded(std::string_view text, std::string_view indent);

std::string upper(std::string_view text);
std::string lower(std::string_view text);
bool equal_ignoring_case(std::string_view left, std::string_view right);
// Whether it has only the characters from a blank to a tilde.
bool is_plain_ascii(std::string_view text);
inline bool is_digit(char character) { return character >= '0' && character <= '9'; }

// A decimal integer that fills the whole text.
std::optional<std::int64_t> parse_integer(std::string_view text);
// A finite decimal number that fills the whole text.
std::optional<double> parse_real(std::string_view text);
// "1 node", "2 nodes".
std::string counted(std::int64_t count, std::string_view noun);
// Valid UTF-8 that is safe on a terminal: control characters and stray bytes become \xNN.
std::string printable(std::string_view text);
// With each of the `characters` as \xNN.
std::string escaping(std::string_view text, std::string_view characters);
// As one field of a line: printable, without blanks or `others`, and [NONE] for nothing.
std::string as_field(std::string_view text, std::string_view others = "");
// A spreadsheet would run what begins like a formula, so that gets an apostrophe.
std::string csv_cell(std::string_view raw);
std::string csv_line(const std::vector<std::string>& cells);
// The candidate that `word` is most likely a slip for, if any is close.
std::optional<std::string_view> nearest(std::string_view word, const std::vector<std::string_view>& candidates);

}  // namespace lanai
