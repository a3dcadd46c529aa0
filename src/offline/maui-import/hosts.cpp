#include "offline/maui-import/hosts.hpp"

#include <algorithm>
#include <cstdlib>
#include <map>

#include "base/error.hpp"
#include "base/pattern.hpp"
#include "base/text.hpp"

namespace lanai::migrate {
namespace {

using NodeIndexes = std::vector<NodeIndex>;

// Maui saves the nodes that it chose for TASKS==n, or by their features, as node1|node2.
bool is_name_list(std::string_view hosts) {
  return hosts != "ALL" && is_plain_ascii(hosts) && hosts.find_first_of("^$*+?()[]{}\\ ") == std::string_view::npos;
}

NodeIndexes named_nodes(std::string_view hosts, const NodeList& nodes) {
  NodeIndexes found;
  for (const auto name : split(hosts, "|")) {
    if (const auto node = nodes.find(Name{name})) found.push_back(*node);
  }
  std::ranges::sort(found);
  found.erase(std::ranges::unique(found).begin(), found.end());
  return found;
}

// Empty if the expression is too long, or too costly to match.
NodeIndexes matching_nodes(std::string_view hosts, const NodeList& nodes) try {
  const NodeExpression expression{hosts, false};
  NodeIndexes found;
  for (NodeIndex node = 0; node < nodes.size(); ++node) {
    if (expression.matches(nodes[node].name.view())) found.push_back(node);
  }
  return found;
} catch (const Error&) {
  return {};
}

// Maui does not save the partition of setres -p. Infer it if exactly one partition has `count` of the matching nodes.
NodeIndexes within_partition(NodeIndexes found, Amount count, const Inventory& inventory) {
  std::map<Name, NodeIndexes> parts;
  for (const auto node : found) parts[inventory.partition(node)].push_back(node);
  std::erase_if(parts, [&](const auto& part) { return std::ssize(part.second) != count; });
  return parts.size() == 1 ? std::move(parts.begin()->second) : std::move(found);
}

// Reads the saved hosts both as a list of names and as a regular expression, and picks the result whose size is closer
// to the saved node count.
NodeIndexes likeliest_nodes(const SavedReservation& saved, const Inventory& inventory) {
  auto named = is_name_list(saved.hosts) ? named_nodes(saved.hosts, inventory.nodes()) : NodeIndexes{};
  const auto count_error = [&](const NodeIndexes& nodes) { return std::abs(std::ssize(nodes) - saved.node_count); };
  const bool is_counted = saved.node_count > 0;
  if (is_counted && count_error(named) == 0) return named;
  auto matching = within_partition(matching_nodes(saved.hosts, inventory.nodes()), saved.node_count, inventory);
  if (matching.empty() || (is_counted && !named.empty() && count_error(named) < count_error(matching))) return named;
  return matching;
}

Amount tasks_fitting(const Resources& task, const Node& node) {
  Amount tasks = unlimited;
  for (const auto& [name, amount] : task) {
    if (node.configured[name] > 0) tasks = std::min(tasks, node.configured[name] / amount);
  }
  return tasks == unlimited ? 1 : std::max<Amount>(tasks, 1);
}

}  // namespace

bool is_host_expression(std::string_view hosts) try {
  if (!is_name_list(hosts)) static_cast<void>(NodeExpression{hosts, false});
  return !hosts.empty() && is_plain_ascii(hosts);
} catch (const Error&) {
  return false;
}

ReservationNodes place_reservation(const SavedReservation& saved, const Inventory& inventory) {
  auto nodes = likeliest_nodes(saved, inventory);
  if (saved.max_tasks > 0 && saved.max_tasks < std::ssize(nodes))
    nodes.resize(static_cast<std::size_t>(saved.max_tasks));
  // A reservation made by host expression has one task on each node. One made with TASKS==n packs its tasks, and Maui
  // does not save n.
  const bool is_packed = !saved.rules.task.empty() && saved.max_tasks == 0 && is_name_list(saved.hosts);
  ReservationNodes nodes_held;
  for (const auto index : nodes) {
    const auto& node = inventory.nodes()[index];
    nodes_held.held.push_back({node.name, is_packed ? tasks_fitting(saved.rules.task, node) : 1});
  }
  if (saved.node_count > 0 && saved.node_count != std::ssize(nodes)) {
    nodes_held.caveat = fmt::format("Maui had {}, and did not save which", counted(saved.node_count, "node"));
  } else if (is_packed) {
    nodes_held.caveat = "it has as many tasks as fit, as Maui did not save their number";
  }
  return nodes_held;
}

}  // namespace lanai::migrate
