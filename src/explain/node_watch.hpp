// How each node has spent the time for which it has been watched.
#pragma once

#include <memory>
#include <vector>

#include "model/snapshot.hpp"
#include "protocol/fields.hpp"

namespace lanai {

enum class Activity : std::uint8_t { idle, running, busy, draining, drained, down };
inline constexpr std::array<std::string_view, 6> activity_words{"Idle",     "Running", "Busy",
                                                                "Draining", "Drained", "Down"};

// The processors that jobs have, by NodeIndex.
std::vector<Amount> procs_on_nodes(const Snapshot& cluster);
// `procs` are those that its jobs have.
Activity activity_of(const Node& node, Amount procs);

struct NodeTimes {
  Activity activity = Activity::idle;
  Instant since;
  Instant first_seen;
  Seconds up{};  // these two count up to `since`
  Seconds active{};

  // As if its activity were to change now.
  [[nodiscard]] NodeTimes closed_at(Instant now) const;
};

// Immutable, and made anew only when some node's activity changes.
struct NodeHistory {
  // By activity, in lower case.
  [[nodiscard]] Named<std::int64_t> counts() const;

  std::shared_ptr<const NodeList> nodes;
  std::vector<NodeTimes> times;  // by NodeIndex
};

class NodeWatch {
 public:
  void observe(const Snapshot& cluster, Instant now);
  // Begins the sums afresh.
  void restart(Instant now);

  // Null before the first observation.
  [[nodiscard]] const std::shared_ptr<const NodeHistory>& history() const { return history_; }
  // As last observed. A node that is being drained is up while it has jobs.
  [[nodiscard]] Amount procs_up() const { return procs_up_; }
  [[nodiscard]] Amount procs_dedicated() const { return procs_dedicated_; }

 private:
  [[nodiscard]] const NodeTimes* earlier(const Snapshot& cluster, NodeIndex node) const;

  std::shared_ptr<const NodeHistory> history_;
  Amount procs_up_ = 0;
  Amount procs_dedicated_ = 0;
};

}  // namespace lanai
