// A request resolved against the machine, once for all the jobs that make it.
#pragma once

#include <algorithm>
#include <cstdint>
#include <deque>
#include <memory>
#include <span>
#include <unordered_map>
#include <vector>

#include "base/contains.hpp"
#include "sched/placement/node_filter.hpp"

namespace lanai {

// A group of identical tasks, or several groups that are alike.
struct Chunk {
  const TaskGroup* group = nullptr;
  const Selection* selection = nullptr;
  Amounts need;  // has at least one processor
  Amount count = 0;
  Amount most_per_node = 0;
  bool own_nodes = false;  // shares no node with another such part
  bool exclusive = false;  // shares no node with another job

  // How many of its tasks fit into what is free on a node that has `procs` processors in all.
  [[nodiscard]] Amount tasks_within(std::span<const Amount> free, Amount procs) const {
    if (exclusive && free[0] < procs) return 0;
    Amount tasks = most_per_node;
    for (std::size_t resource = 0; resource < need.size(); ++resource) {
      const Amount each = need[resource];
      if (each == 0) continue;
      if (free[resource] < each) return 0;
      if (tasks > 1) tasks = std::min(tasks, each == 1 ? free[resource] : free[resource] / each);
    }
    return tasks;
  }
};

// One way to run a job: so wide, in such a region.
struct Layout {
  const Request* request = nullptr;
  std::vector<Chunk> parts;
  Amount procs = 0;  // the fewest that it can take
  Region region;
  NodeOrder order = NodeOrder::last_available;
  std::uint32_t rank = 0;  // layouts of one rank differ only in their node set
  bool decisive = true;    // else wherever it fits, a decisive one does too

  [[nodiscard]] bool may_touch(std::span<const Name> partitions) const {
    return region.partition.empty() ? !partitions.empty() : contains(partitions, region.partition);
  }
  [[nodiscard]] Seconds duration(Seconds walltime) const {
    return region.speed != nullptr ? scaled(walltime, region.speed->speed) : walltime;
  }
};

struct Shape {
  std::size_t id = 0;           // counts from 0 in its catalogue
  std::vector<Layout> layouts;  // the preferred first; none if it may use no partition
  Amount procs = 0;             // the fewest that it can take
  Amounts licences;             // in the Config's order; empty if it needs none
  SetChoice choice = SetChoice::min_loss;
};

class ShapeCache {
 public:
  ShapeCache(const NodeTable& machine, const Config& config)
      : machine_{machine}, config_{config}, sieve_{machine, config}, groups_{machine, config.nodes.sets} {}

  // The reference lives as long as the catalogue, which must not outlive the access.
  const Shape& of(const std::shared_ptr<const Job>& job, const Access& access);
  [[nodiscard]] std::size_t size() const { return shapes_.size(); }
  [[nodiscard]] NodeSieve& sieve() { return sieve_; }

 private:
  struct Key {
    const Request* request;
    const Access* access;
    bool operator==(const Key& other) const { return access == other.access && *request == *other.request; }
    [[nodiscard]] std::size_t hash() const;
  };

  void add_width(const Request& request, const Access& access, bool narrowest, Shape& shape);
  void add_partition(Layout pattern, const Access& access, Shape& shape);
  void add_set(Layout pattern, const Access& access, Shape& shape);
  void add_layout(Layout layout, const Access& access, Shape& shape);
  bool merge_into_earlier(const Chunk& part, std::span<Chunk> earlier);
  [[nodiscard]] Amount fewest_procs(const TaskGroup& group, const Selection& selection);

  const NodeTable& machine_;
  const Config& config_;
  NodeSieve sieve_;
  NodeGroups groups_;
  std::vector<std::shared_ptr<const Job>> examples_;  // they own the requests
  std::deque<Request> amended_;                       // and these the rest
  std::deque<TaskGroup> merged_;                      // the groups of the parts that stand for several
  std::unordered_map<Key, Shape, OwnHash> shapes_;
  std::unordered_map<const Selection*, Amount> smallest_nodes_;
};

}  // namespace lanai
