// Whether a node is of the kind that a task may use, however full it is.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "planner/machine.hpp"
#include "policy/terms.hpp"

namespace lanai {

// Why a node takes no task of a job. The order is that of the checks.
enum class Obstacle : std::uint8_t {
  other_host,
  feature,
  queue_feature,
  arch,
  opsys,
  queue_hosts,
  time_shared,
  exact_procs,
  standing_reservation,
  outside_reservation,
  too_small,
  down,
  offline,
  avoided,
  overloaded,
  monopolised,
  shared,
  unlisted_work,
  busy,
  promised,
  none,
};

struct Finding {
  Obstacle obstacle = Obstacle::none;
  Name subject;  // the feature, reservation or resource

  friend bool operator==(const Finding&, const Finding&) = default;
};

// All that decides which nodes a group of tasks may use. Groups with equal filters share one list of nodes.
struct NodeFilter {
  NodeFilter(const Request& request, const TaskGroup& group, const Terms& terms, const Machine& machine,
             const Config& config);

  [[nodiscard]] Finding check(NodeIndex index, const Machine& machine, const Config& config) const;
  [[nodiscard]] std::size_t hash() const;
  friend bool operator==(const NodeFilter&, const NodeFilter&) = default;

  std::optional<NodeIndex> host;
  std::vector<Name> features;
  Name arch;
  Name opsys;
  const Queue* queue = nullptr;  // null unless it restricts nodes
  bool may_time_share = false;
  Amount exact_procs = 0;
  std::vector<std::size_t> admitted_to;
  std::optional<std::vector<std::size_t>> confined_to;
};

}  // namespace lanai
