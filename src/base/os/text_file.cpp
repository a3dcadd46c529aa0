#include "base/os/text_file.hpp"

#include "base/error.hpp"
#include "base/size.hpp"
#include "base/text.hpp"

namespace lanai {
namespace {

std::string read_rest(FileReader& reader, std::string text, const Path& path, std::size_t max_bytes) {
  std::error_code unknown;
  const auto size = std::filesystem::file_size(path, unknown);
  bool is_too_large = !unknown && size > max_bytes;
  while (!is_too_large && reader.append_to(text)) is_too_large = text.size() > max_bytes;
  if (is_too_large)
    throw Error{"{} is larger than the limit of {}", path.string(), format_size(static_cast<std::int64_t>(max_bytes))};
  if (text.starts_with(byte_order_mark)) text.erase(0, byte_order_mark.size());
  return text;
}

}  // namespace

std::string read_text_file(const Path& path, std::size_t max_bytes) {
  FileReader reader{path};
  std::string start;
  reader.append_to(start);
  require_plain_text(start, path);
  return read_rest(reader, std::move(start), path, max_bytes);
}

std::string read_file_of_at_most(const Path& path, std::size_t max_bytes) {
  FileReader reader{path};
  return read_rest(reader, "", path, max_bytes);
}

bool is_prompt(std::string_view line) {
  const auto sign = line.find_first_of("$#%>");
  if (sign == std::string_view::npos || (sign + 1 < line.size() && line[sign + 1] != ' ')) return false;
  const auto before = line.substr(0, sign);
  return before.empty() || before.ends_with(']') || split(before).size() == 1;
}

void make_spaces_plain(std::string& text) {
  auto kept = find_text(text, non_breaking_space);
  if (kept == std::string::npos) return;
  for (auto next = kept; next < text.size(); ++kept) {
    const bool is_space = std::string_view{text}.substr(next).starts_with(non_breaking_space);
    text[kept] = is_space ? ' ' : text[next];
    next += is_space ? non_breaking_space.size() : 1;
  }
  text.resize(kept);
}

}  // namespace lanai
