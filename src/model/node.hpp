// A node as its resource manager reports it.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/boxed.hpp"
#include "model/config_location.hpp"
#include "model/resources.hpp"

namespace lanai {

// Whether a node is full follows from the jobs, so it is not a state.
enum class NodeState : std::uint8_t {
  up,
  overloaded,  // up, but the manager wants no more work on it for now
  offline,
  down,
};

// What the resource manager allows on one node.
struct NodeRules {
  std::optional<Amount> max_jobs;
  std::optional<Amount> max_jobs_per_user;
  std::optional<Amount> max_jobs_per_group;
  bool no_multinode_jobs = false;
  friend bool operator==(const NodeRules&, const NodeRules&) = default;
};

struct Node {
  Name name;
  NodeState state = NodeState::up;
  Resources configured;
  std::vector<Name> features;
  Name arch;
  Name opsys;
  bool time_shared = false;
  Amount unaccounted_procs = 0;  // in use by jobs that the manager does not list
  std::string note;
  Name manager;                  // its tag
  Boxed<Resources> unaccounted;  // as unaccounted_procs, for its other resources
  Boxed<NodeRules> rules;

  [[nodiscard]] bool in_service() const { return state == NodeState::up || state == NodeState::overloaded; }

  friend bool operator==(const Node&, const Node&) = default;
};

// Any other figure that a node reports, such as one from a site's own sensor.
struct LoadIndex {
  Name name;
  double value = 0;

  friend bool operator==(const LoadIndex&, const LoadIndex&) = default;
};

// What a node has measured. This changes all the time, so it is kept apart from the Node.
struct NodeLoad {
  double load = 0;
  std::optional<Amount> free_swap;
  std::optional<Amount> free_disk;
  std::optional<Amount> free_memory;
  std::vector<LoadIndex> indices;
};

}  // namespace lanai
