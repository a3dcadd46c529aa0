// A compute node as its resource manager reports it. Adapters fill it in, and the scheduler only reads it. Sizes are in
// bytes.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/boxed.hpp"
#include "base/record.hpp"
#include "model/config_location.hpp"
#include "model/resources.hpp"

namespace lanai {

// Whether a node is full follows from the jobs, so it is not a state. The words are the adapter protocol's.
enum class NodeState : std::uint8_t {
  up,
  overloaded,  // up, but the resource manager wants no more work on it for now
  offline,
  down,
};
LANAI_ENUM(NodeState, up, LANAI_AS(overloaded, "busy"), offline, down)

// The resource manager's limits on one node. Nullopt means no limit.
struct NodeRules {
  std::optional<Amount> max_jobs;
  std::optional<Amount> max_jobs_per_user;
  std::optional<Amount> max_jobs_per_group;
  bool no_multinode_jobs = false;

  LANAI_FIELDS(max_jobs, max_jobs_per_user, max_jobs_per_group, no_multinode_jobs)

  friend bool operator==(const NodeRules&, const NodeRules&) = default;
};

struct Node {
  Name name;
  NodeState state = NodeState::up;
  Resources configured;  // all that the node has, whether in use or not
  std::vector<Name> features;
  Name arch;
  Name opsys;
  bool time_shared = false;      // a time-shared node of PBS, which runs only single-node jobs
  Amount unaccounted_procs = 0;  // in use by jobs that the resource manager does not list
  std::string note;              // an administrator's remark, such as why the node is offline
  Name manager;                  // the tag of its resource manager; see ManagerConfig::tag
  Boxed<Resources> unaccounted;  // like unaccounted_procs, for the other resources
  Boxed<NodeRules> rules;

  LANAI_FIELDS(name, state, configured, features, arch, opsys, time_shared, unaccounted_procs, note, manager,
               unaccounted, rules)

  [[nodiscard]] bool in_service() const { return state == NodeState::up || state == NodeState::overloaded; }

  friend bool operator==(const Node&, const Node&) = default;
};

// Any other figure that a node reports, such as one from a site's own sensor.
struct LoadIndex {
  Name name;
  double value = 0;

  LANAI_FIELDS(name, value)

  friend bool operator==(const LoadIndex&, const LoadIndex&) = default;
};

// A node's measurements; nullopt for one that it does not report. They change at every poll, so they are kept apart
// from the Node, which can then be shared between Snapshots.
struct NodeLoad {
  double load = 0;  // the load average
  std::optional<Amount> free_swap;
  std::optional<Amount> free_disk;
  std::optional<Amount> free_memory;
  std::vector<LoadIndex> indices;

  LANAI_FIELDS(load, free_swap, free_disk, free_memory, indices)
};

}  // namespace lanai
