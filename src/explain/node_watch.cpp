#include "explain/node_watch.hpp"

#include <algorithm>

#include "base/flag_set.hpp"
#include "base/prefetch.hpp"
#include "base/text.hpp"
#include "model/hosts.hpp"

namespace lanai {
namespace {

// Calls `visit(node, procs)` for each node on which the job has processors.
void for_each_node_of(const Job& job, const NodeList& nodes, const auto& visit) {
  if (!holds_procs(job.state)) return;
  for (const auto& share : job.allocation) {
    if (const auto node = nodes.find(share.node)) visit(*node, share.resources.procs());
  }
}

// By how many processors each node's allocation has changed. Both Snapshots must have nodes of the same names.
std::vector<std::pair<NodeIndex, Amount>> changes_on_nodes(const Snapshot& previous, const Snapshot& cluster) {
  std::vector<std::pair<NodeIndex, Amount>> found;
  const auto add = [&](const Job& job, Amount sign) {
    for_each_node_of(job, cluster.nodes(),
                     [&](NodeIndex node, Amount procs) { found.emplace_back(node, sign * procs); });
  };
  const auto changes = cluster.changes_since(previous);
  for (const auto index : changes->gone) add(previous.job(index), -1);
  for (const auto index : changes->added) add(cluster.job(index), 1);
  return found;
}

void set_activity(NodeTimes& times, Activity activity, Instant now) {
  if (times.activity == activity) return;
  times = times.closed_at(now);
  times.activity = activity;
}

}  // namespace

std::string_view to_string(Activity activity) {
  switch (activity) {
    case Activity::idle: return "Idle";
    case Activity::running: return "Running";
    case Activity::busy: return "Busy";
    case Activity::draining: return "Draining";
    case Activity::drained: return "Drained";
    case Activity::down: break;
  }
  return "Down";
}

std::vector<Amount> procs_on_nodes(const Snapshot& cluster) {
  std::vector<Amount> procs(cluster.nodes().size());
  for (const auto index : cluster.jobs_past_waiting())
    for_each_node_of(cluster.job(index), cluster.nodes(), [&](NodeIndex node, Amount more) { procs[node] += more; });
  return procs;
}

Activity activity_of(const Snapshot& cluster, const Node& node, Amount procs) {
  if (node.state == NodeState::down) return Activity::down;
  procs += node.unaccounted_procs;
  if (node.state == NodeState::offline) return procs > 0 ? Activity::draining : Activity::drained;
  if (procs == 0 && cluster.find_unpowered(node.name) != nullptr) return Activity::down;
  if (node.state == NodeState::overloaded || (procs > 0 && procs >= node.configured.procs())) return Activity::busy;
  return procs > 0 ? Activity::running : Activity::idle;
}

Activity activity_of_host(const NodeList& nodes, std::span<const NodeIndex> vnodes,
                          const std::function<Activity(NodeIndex)>& activity_of_vnode) {
  const auto has_procs = [&](NodeIndex vnode) { return nodes[vnode].configured.procs() > 0; };
  const bool counts_all = std::ranges::none_of(vnodes, has_procs);
  FlagSet<Activity> seen;
  for (const auto vnode : vnodes) {
    if (counts_all || has_procs(vnode)) seen.add(activity_of_vnode(vnode));
  }
  using enum Activity;
  if (seen.has(running) || (seen.has(idle) && (seen.has(busy) || seen.has(draining)))) return running;
  for (const auto activity : {idle, busy, draining, drained}) {
    if (seen.has(activity)) return activity;
  }
  return down;
}

NodeTimes NodeTimes::closed_at(Instant now) const {
  const auto time = std::max(now - std::max(since, first_seen), Seconds{0});
  const bool is_up = activity < Activity::drained;
  return {activity, now, first_seen, up + (is_up ? time : Seconds{0}),
          active + (is_up && activity != Activity::idle ? time : Seconds{0})};
}

Named<std::int64_t> NodeHistory::counts() const {
  const auto of_node = [&](NodeIndex node) { return times[node].activity; };
  std::vector<Activity> hosts;
  for (NodeIndex node = 0; node < times.size(); ++node) {
    if (!is_first_of_host(*nodes, node)) continue;
    const auto vnodes = nodes->vnodes_on((*nodes)[node].host);
    hosts.push_back(vnodes.empty() ? of_node(node) : activity_of_host(*nodes, vnodes, of_node));
  }
  Named<std::int64_t> counts;
  using enum Activity;
  for (const auto activity : {idle, running, busy, draining, drained, down})
    counts.emplace_back(lower(to_string(activity)), std::ranges::count(hosts, activity));
  return counts;
}

void NodeWatch::observe(const Snapshot& cluster, Instant now, const Snapshot* previous) {
  const auto& nodes = cluster.nodes();
  if (previous == nullptr || !history_ || !nodes.has_names_of(*history_->nodes)) {
    observe_all(cluster, procs_on_nodes(cluster), now);
    return;
  }
  const auto changes = changes_on_nodes(*previous, cluster);
  const bool has_same_nodes =
      history_->nodes == cluster.shared_nodes() && !history_->has_unpowered_nodes && cluster.unpowered().empty();
  if (has_same_nodes && changes.empty()) return;
  auto next = *history_;
  for (const auto& [node, change] : changes) {
    count(next, node, -1);
    next.procs[node] += change;
    count(next, node, 1);
  }
  if (!has_same_nodes) {
    observe_all(cluster, std::move(next.procs), now);
    return;
  }
  for (const auto& [node, change] : changes) {
    count(next, node, -1);
    set_activity(next.times[node], activity_of(cluster, nodes[node], next.procs[node]), now);
    count(next, node, 1);
  }
  history_ = std::make_shared<const NodeHistory>(std::move(next));
}

void NodeWatch::observe_all(const Snapshot& cluster, std::vector<Amount> procs, Instant now) {
  const auto& nodes = cluster.nodes();
  const bool has_same_names = history_ && nodes.has_names_of(*history_->nodes);
  NodeHistory next{cluster.shared_nodes(), {}, std::move(procs), !cluster.unpowered().empty()};
  next.times.reserve(nodes.size());
  procs_up_ = procs_dedicated_ = 0;
  for (NodeIndex node = 0; node < nodes.size(); ++node) {
    if (node + prefetch_distance < nodes.size()) prefetch(nodes[node + prefetch_distance]);
    const auto activity = activity_of(cluster, nodes[node], next.procs[node]);
    auto earlier = has_same_names ? std::optional{node} : std::nullopt;
    if (history_ && !earlier) earlier = history_->nodes->find(nodes[node].name);
    next.times.push_back(earlier ? history_->times[*earlier] : NodeTimes{activity, now, now});
    set_activity(next.times.back(), activity, now);
    count(next, node, 1);
  }
  history_ = std::make_shared<const NodeHistory>(std::move(next));
}

void NodeWatch::count(const NodeHistory& history, NodeIndex node, Amount sign) {
  if (history.times[node].activity >= Activity::drained) return;
  procs_up_ += sign * (*history.nodes)[node].configured.procs();
  procs_dedicated_ += sign * history.procs[node];
}

void NodeWatch::restart(Instant now) {
  if (!history_) return;
  auto next = *history_;
  for (auto& times : next.times) times = {times.activity, times.since, now};
  history_ = std::make_shared<const NodeHistory>(std::move(next));
}

}  // namespace lanai
