// A request resolved against the machine, once for all the jobs that make it.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <unordered_map>
#include <vector>

#include "planner/node_filter.hpp"

namespace lanai {

// The nodes that pass a filter, the most preferred first.
struct NodeSet {
  const NodeFilter* filter = nullptr;
  std::vector<NodeIndex> in_service;
  std::vector<NodeIndex> all;
};

// A group of identical tasks.
struct Part {
  const TaskGroup* group = nullptr;
  const NodeSet* nodes = nullptr;
  Amounts need;
  Amount most_per_node = 0;
  bool own_nodes = false;  // shares no node with another such part
  bool exclusive = false;  // shares no node with another job

  // How many of its tasks fit into what is free on a node that has `procs` processors in all.
  [[nodiscard]] Amount tasks_within(std::span<const Amount> free, Amount procs) const {
    if (exclusive && free[0] < procs) return 0;
    Amount tasks = most_per_node;
    for (std::size_t resource = 0; resource < need.size(); ++resource) {
      if (need[resource] == 0) continue;
      if (free[resource] < need[resource]) return 0;
      if (tasks > 1) tasks = std::min(tasks, free[resource] / need[resource]);
    }
    return tasks;
  }
};

struct Shape {
  std::size_t id = 0;  // counts from 0 in its catalogue
  std::vector<Part> parts;
  Amount procs = 0;                // the fewest that it can take
  bool lacks_reservation = false;  // it must run in one, and none admits it
};

bool is_exclusive(const Request& request, const Config& config);

class ShapeCatalogue {
 public:
  ShapeCatalogue(const Machine& machine, const Config& config) : machine_{machine}, config_{config} {}

  // The reference lives as long as the catalogue, which must not outlive the arguments.
  const Shape& of(const Request& request, const Terms& terms);

 private:
  struct Key {
    const Request* request;
    const Terms* terms;
    bool operator==(const Key& other) const;
    [[nodiscard]] std::size_t hash() const;
  };
  struct Hash {
    std::size_t operator()(const auto& value) const { return value.hash(); }
  };

  const NodeSet& nodes_passing(NodeFilter wanted);
  [[nodiscard]] Amount fewest_procs(const TaskGroup& group, const NodeSet& nodes) const;

  const Machine& machine_;
  const Config& config_;
  std::unordered_map<NodeFilter, NodeSet, Hash> node_sets_;
  std::unordered_map<Key, Shape, Hash> shapes_;
};

}  // namespace lanai
