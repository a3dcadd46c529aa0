#include "model/job_constraints.hpp"

namespace lanai {

std::vector<std::string> names_of(Flags flags) {
  std::vector<std::string> names;
  for (std::size_t place = 0; place < flag_names.size(); ++place) {
    if (flags.has(static_cast<Flag>(place))) names.emplace_back(flag_names.at(place));
  }
  return names;
}

std::optional<NodeOrder> node_order_named(std::string_view word) {
  const auto* const found = std::ranges::find(node_order_words, word);
  if (found == node_order_words.end()) return std::nullopt;
  return static_cast<NodeOrder>(found - node_order_words.begin());
}

}  // namespace lanai
