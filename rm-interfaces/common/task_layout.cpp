#include "common/task_layout.hpp"

#include <unordered_map>

#include "base/contains.hpp"
#include "base/pattern.hpp"

namespace lanai {
namespace {

// The allocation was made from these same tasks, so the first layout tried is nearly always right.
constexpr std::int64_t max_backtracks = 100'000;

// A backtracking search that fills in how many tasks of each group run on each node. The table is `counts_`, where cell
// = node index * number of groups + group index. Each cell first takes as many tasks as fit.
class TaskSearch {
 public:
  TaskSearch(const std::vector<TaskGroup>& groups, const Allocation& allocation, const NodeList& nodes)
      : groups_{groups}, allocation_{allocation}, nodes_{nodes}, left_{allocation} {
    for (const auto& group : groups_) unplaced_.push_back(group.count);
  }

  std::optional<std::vector<std::vector<std::size_t>>> run() {
    for (std::int64_t backtracks = 0; backtracks < max_backtracks;) {
      const bool is_full = counts_.size() == groups_.size() * allocation_.size();
      if (is_full && last_node_is_used_up() && std::ranges::count(unplaced_, 0) == std::ssize(unplaced_))
        return result();
      if (!is_full && last_node_is_used_up()) {
        push(max_tasks_in(counts_.size()));
        continue;
      }
      while (!counts_.empty() && counts_.back() == 0) counts_.pop_back();
      if (counts_.empty()) break;
      push(pop() - 1);
      ++backtracks;
    }
    return std::nullopt;
  }

 private:
  [[nodiscard]] bool suits(const TaskGroup& group, Name name) const {
    const auto index = nodes_.find(name);
    if (!index || groups_.size() == 1) return true;
    const auto has = [&](Name feature) {
      return contains(nodes_[*index].features, feature) || same_host(name.view(), feature.view());
    };
    const auto host = group.host.empty() ? index : nodes_.find(group.host);
    // A feature that no node reports must come from maui.cfg, and cannot be checked here.
    const auto is_met = [&](Name feature) {
      return has(feature) ||
             std::ranges::none_of(nodes_, [&](const Node& each) { return contains(each.features, feature); });
    };
    return (host ? host == index : is_met(group.host)) && std::ranges::all_of(group.features, is_met);
  }

  [[nodiscard]] Amount max_tasks_in(std::size_t cell) const {
    const auto& group = groups_[cell % groups_.size()];
    const auto& share = left_[cell / groups_.size()];
    Amount maximum = suits(group, share.node) ? unplaced_[cell % groups_.size()] : 0;
    if (group.max_per_node > 0) maximum = std::min(maximum, group.max_per_node);
    for (const auto& [name, amount] : group.each)
      maximum = std::min(maximum, amount > 0 ? share.resources[name] / amount : maximum);
    return maximum;
  }

  // Whether the tasks placed on the latest node use up its share of the allocation. Also true while that node's cells
  // are only partly filled in.
  [[nodiscard]] bool last_node_is_used_up() const {
    if (counts_.empty() || counts_.size() % groups_.size() != 0) return true;
    const auto place = (counts_.size() / groups_.size()) - 1;
    const Amount procs = left_[place].resources.procs();
    return procs == 0 ||
           (procs < allocation_[place].resources.procs() && std::ranges::any_of(groups_, &TaskGroup::whole_node));
  }

  void move(std::size_t cell, Amount tasks) {
    unplaced_[cell % groups_.size()] -= tasks;
    left_[cell / groups_.size()].resources.add(groups_[cell % groups_.size()].each, -tasks);
  }
  void push(Amount tasks) {
    move(counts_.size(), tasks);
    counts_.push_back(tasks);
  }
  Amount pop() {
    const Amount tasks = counts_.back();
    counts_.pop_back();
    move(counts_.size(), -tasks);
    return tasks;
  }

  [[nodiscard]] std::vector<std::vector<std::size_t>> result() const {
    std::vector<std::vector<std::size_t>> places(groups_.size());
    for (std::size_t cell = 0; cell < counts_.size(); ++cell) {
      auto& group = places[cell % groups_.size()];
      group.insert(group.end(), static_cast<std::size_t>(counts_[cell]), cell / groups_.size());
    }
    return places;
  }

  const std::vector<TaskGroup>& groups_;
  const Allocation& allocation_;
  const NodeList& nodes_;
  Allocation left_;               // the part of the allocation that no task uses yet
  std::vector<Amount> unplaced_;  // tasks not yet placed, by group
  std::vector<Amount> counts_;
};

}  // namespace

std::optional<std::vector<std::vector<std::size_t>>> lay_out_tasks(const Request& request, const Allocation& allocation,
                                                                   const NodeList& nodes) {
  std::vector<std::vector<std::size_t>> places(request.groups.size());
  std::unordered_map<Name, std::size_t> by_node;
  for (std::size_t place = 0; place < allocation.size(); ++place) by_node.emplace(allocation[place].node, place);

  // The search costs groups x nodes. To keep it small, place groups that name their node directly, and merge groups
  // that are alike into one "kind".
  auto left = allocation;
  std::vector<TaskGroup> kinds;
  std::vector<std::vector<std::size_t>> members;  // for each kind, the indexes of its groups in the request
  for (std::size_t number = 0; number < request.groups.size(); ++number) {
    const auto& group = request.groups[number];
    const auto node = group.host.empty() || group.whole_node ? std::nullopt : nodes.find(group.host);
    if (node) {
      const auto place = by_node.find(nodes[*node].name);
      if (place == by_node.end()) return std::nullopt;
      left[place->second].resources.add(group.each, -group.count);
      if (left[place->second].resources.procs() < 0) return std::nullopt;
      places[number].assign(static_cast<std::size_t>(group.count), place->second);
      continue;
    }
    const auto kind = static_cast<std::size_t>(
        std::ranges::find_if(kinds,
                             [&](const TaskGroup& each) {
                               return are_alike(each, group) && (group.max_per_node == 0 || request.separate_nodes);
                             }) -
        kinds.begin());
    if (kind == kinds.size()) {
      kinds.emplace_back(group).count = 0;
      members.emplace_back();
    }
    kinds[kind].count += group.count;
    members[kind].push_back(number);
  }
  if (kinds.empty()) return procs_of(left) == 0 ? std::optional{std::move(places)} : std::nullopt;

  const auto found = TaskSearch{kinds, left, nodes}.run();
  if (!found) return std::nullopt;
  for (std::size_t kind = 0; kind < kinds.size(); ++kind) {
    auto next = (*found)[kind].begin();
    for (const auto number : members[kind]) {
      places[number].assign(next, next + request.groups[number].count);
      next += request.groups[number].count;
    }
  }
  return places;
}

}  // namespace lanai
