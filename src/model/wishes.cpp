#include "model/wishes.hpp"

#include <array>

namespace lanai {

std::optional<NodeOrder> node_order_named(std::string_view word) {
  // In the order of NodeOrder.
  constexpr std::array<std::string_view, 7> words{"LASTAVAILABLE", "FIRSTAVAILABLE", "MINRESOURCE", "FASTEST",
                                                  "MAXBALANCE",    "CPULOAD",        "PRIORITY"};
  const auto* const found = std::ranges::find(words, word);
  if (found == words.end()) return std::nullopt;
  return static_cast<NodeOrder>(found - words.begin());
}

}  // namespace lanai
