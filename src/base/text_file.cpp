#include "base/text_file.hpp"

#include "base/error.hpp"
#include "base/size.hpp"
#include "base/text.hpp"

namespace lanai {

std::string read_text_file(const Path& path, std::size_t max_bytes) {
  FileReader reader{path};
  std::string text;
  reader.append_to(text);
  require_plain_text(text, path);
  std::error_code unknown;
  const auto size = std::filesystem::file_size(path, unknown);
  bool is_too_large = !unknown && size > max_bytes;
  while (!is_too_large && reader.append_to(text)) is_too_large = text.size() > max_bytes;
  if (is_too_large)
    throw Error{"{} is larger than the limit of {}", path.string(), format_size(static_cast<std::int64_t>(max_bytes))};
  if (text.starts_with(byte_order_mark)) text.erase(0, byte_order_mark.size());
  return text;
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
