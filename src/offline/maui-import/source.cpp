#include "offline/maui-import/source.hpp"

#include <fmt/core.h>

#include "base/error.hpp"
#include "base/os/text_file.hpp"
#include "base/size.hpp"
#include "base/text.hpp"

namespace lanai::migrate {

std::string read_source(const Path& file, std::vector<std::string>& warnings) {
  auto text = read_file_of_at_most(file, 1024 * megabyte);
  try {
    require_plain_text(text, file);
  } catch (const Error& error) {
    warnings.emplace_back(error.what());
  }
  make_spaces_plain(text);
  return text;
}

std::string remark_at(const Path& file, std::size_t line, std::string_view why) {
  return fmt::format("{}:{}: {}", file.string(), line, why);
}

std::optional<std::string_view> Entry::text(std::string_view attribute) const {
  const auto opening = fmt::format(" {}=\"", attribute);
  const auto at = element.find(opening);
  if (at == std::string_view::npos) return std::nullopt;
  const auto rest = element.substr(at + opening.size());
  const auto end = rest.find('"');
  return end == std::string_view::npos ? std::nullopt : std::optional{rest.substr(0, end)};
}

std::optional<std::int64_t> Entry::number(std::string_view attribute) const {
  return parse_integer(text(attribute).value_or(""));
}

}  // namespace lanai::migrate
