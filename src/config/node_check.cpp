#include "config/node_check.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/pattern.hpp"
#include "base/text.hpp"
#include "config/config.hpp"

namespace lanai {
namespace {

// Finds the nodes whose names contain some text, by searching one concatenation of all the names. This avoids trying
// thousands of expressions on each of thousands of nodes.
class NameSearch {
 public:
  explicit NameSearch(const NodeList& nodes) : nodes_{nodes} {
    for (const auto& node : nodes) {
      text_ += lower(node.name.view()) + '\n';
      ends_.push_back(text_.size());
    }
  }

  [[nodiscard]] std::vector<Name> containing(std::string_view lower_case) const {
    std::vector<Name> found;
    for (auto at = find_text(text_, lower_case); at < text_.size();) {
      const auto end = std::ranges::upper_bound(ends_, at);
      found.push_back(nodes_[static_cast<NodeIndex>(end - ends_.begin())].name);
      at = find_text(text_, lower_case, *end);
    }
    return found;
  }

 private:
  const NodeList& nodes_;
  std::string text_;
  std::vector<std::size_t> ends_;  // the offset in text_ just past each node's name
};

void check_expression(const std::string& text, const ConfigLocation& origin, bool anchored, const NameSearch& names,
                      Diagnostics& diagnostics) {
  const NodeExpression ours{text, anchored};
  const NodeExpression in_maui{text, false};
  bool any = false;
  std::vector<std::string> lost;
  for (const auto name : names.containing(ours.prefix())) {
    if (ours.matches(name.view())) {
      any = true;
    } else if (in_maui.matches(name.view())) {
      lost.push_back(name.str());
    }
  }
  if (any && lost.empty()) return;
  const auto message = lost.empty() ? fmt::format("'{}' matches no node", text)
                                    : fmt::format(
                                          "'{}' must match a whole name, so it leaves out {}, which Maui took; "
                                          "NODEREGEXANCHORED FALSE restores that",
                                          text, join_as_list(lost));
  diagnostics.push_back(diagnose(origin, Severity::warning, "HOSTLIST: " + message));
}

}  // namespace

Diagnostics check_node_expressions(const Config& config, const NodeList& nodes) {
  Diagnostics diagnostics;
  for (const auto& [name, policy] : config.nodes.named) {
    if (!nodes.find(name))
      diagnostics.push_back(
          diagnose(policy.origin, Severity::warning, fmt::format("NODECFG: there is no node {}", name.view())));
  }
  if (config.standing_reservations.empty()) return diagnostics;
  const NameSearch names{nodes};
  for (const auto& reservation : config.standing_reservations) {
    for (const auto& text : reservation.rules.hosts) {
      try {
        check_expression(text, reservation.rules.origin, config.anchored_node_expressions, names, diagnostics);
      } catch (const Error& error) {
        diagnostics.push_back(diagnose(reservation.rules.origin, Severity::error, error.what()));
      }
    }
  }
  return diagnostics;
}

}  // namespace lanai
