// Tracks each node's activity (idle, busy, down, ...) from poll to poll, and adds up the time for which it has been up
// and has run jobs. checknode, showstats and the metrics report these figures. They are kept in memory only.
#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "base/record.hpp"
#include "model/snapshot.hpp"

namespace lanai {

// Maui's node states. `running` has jobs and free processors; `busy` is full or overloaded. An offline node is
// `draining` while it has jobs, then `drained`. Code compares these values: those before `drained` count as up.
enum class Activity : std::uint8_t { idle, running, busy, draining, drained, down };
// Maui's spelling: "Idle", ...
std::string_view to_string(Activity activity);

// How many processors are allocated to jobs on each node, by NodeIndex.
std::vector<Amount> procs_on_nodes(const Snapshot& cluster);
// `procs` is the number of the node's processors that are allocated to jobs. A node that is switched off is down,
// though the pass plans with it.
Activity activity_of(const Snapshot& cluster, const Node& node, Amount procs);

// The activity of a host, from that of each of its vnodes. Vnodes without processors count only if there are no others.
Activity activity_of_host(const NodeList& nodes, std::span<const NodeIndex> vnodes,
                          const std::function<Activity(NodeIndex)>& activity_of_vnode);

struct NodeTimes {
  Activity activity = Activity::idle;
  Instant since;       // when the present activity began
  Instant first_seen;  // when counting began
  Seconds up{};        // time up, from `first_seen` to `since`
  Seconds active{};    // time up and not idle, from `first_seen` to `since`

  // Returns a copy whose `up` and `active` are counted up to `now`.
  [[nodiscard]] NodeTimes closed_at(Instant now) const;
};

// The times of all nodes. Immutable, so that query threads can share it; replaced when the list of nodes or what
// runs on them changes.
struct NodeHistory {
  // The number of hosts in each activity, keyed by the activity's name in lower case.
  [[nodiscard]] Named<std::int64_t> counts() const;

  std::shared_ptr<const NodeList> nodes;
  std::vector<NodeTimes> times;  // by NodeIndex
  std::vector<Amount> procs;     // likewise: how many are allocated to jobs
  bool has_unpowered_nodes = false;
};

class NodeWatch {
 public:
  // Call after each poll. If `previous` is given, it must have the running jobs of the last call, and only the jobs
  // that differ are read.
  void observe(const Snapshot& cluster, Instant now, const Snapshot* previous = nullptr);
  // Resets the up and active times to zero, for resetstats.
  void restart(Instant now);

  // Null before the first observation.
  [[nodiscard]] const std::shared_ptr<const NodeHistory>& history() const { return history_; }
  // Processors on nodes that are up, and how many of those are allocated to jobs, at the last observation. A draining
  // node counts as up.
  [[nodiscard]] Amount procs_up() const { return procs_up_; }
  [[nodiscard]] Amount procs_dedicated() const { return procs_dedicated_; }

 private:
  void observe_all(const Snapshot& cluster, std::vector<Amount> procs, Instant now);
  // Adds the node to the two totals, or with `sign` -1 removes it.
  void count(const NodeHistory& history, NodeIndex node, Amount sign);

  std::shared_ptr<const NodeHistory> history_;
  Amount procs_up_ = 0;
  Amount procs_dedicated_ = 0;
};

}  // namespace lanai
