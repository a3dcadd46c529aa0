#include "base/record.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace lanai::record_detail {

// The text is as the programmer wrote it, for example: id, LANAI_AS(queue, "class"), procs
NameList::NameList(std::string_view macro_arguments) {
  for (auto rest = macro_arguments; !rest.empty(); rest = trim(cut(rest, ",").second)) {
    if (rest.starts_with("LANAI_AS(")) {
      identifiers.push_back(trim(cut(cut(rest, "(").second, ",").first));
      const auto [name, after] = cut(cut(rest, "\"").second, "\"");
      external_names.push_back(name);
      rest = after;
    } else {
      identifiers.push_back(trim(cut(rest, ",").first));
      external_names.push_back(identifiers.back());
    }
  }
}

std::optional<std::size_t> index_of(const std::vector<std::string_view>& names, std::string_view name) {
  const auto found = std::ranges::find(names, name);
  if (found == names.end()) return std::nullopt;
  return static_cast<std::size_t>(found - names.begin());
}

}  // namespace lanai::record_detail
