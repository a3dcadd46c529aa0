// Everything that one read of the resource manager returned.
#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "model/job.hpp"
#include "model/node.hpp"
#include "model/queue.hpp"

namespace lanai {

using JobIndex = std::size_t;
using NodeIndex = std::size_t;

// The nodes in the manager's order.
class NodeList {
 public:
  explicit NodeList(std::vector<Node> nodes);

  [[nodiscard]] const Node& operator[](NodeIndex index) const { return nodes_[index]; }
  [[nodiscard]] std::size_t size() const { return nodes_.size(); }
  [[nodiscard]] auto begin() const { return nodes_.begin(); }
  [[nodiscard]] auto end() const { return nodes_.end(); }
  // By its exact name, or else by short or full name in any case.
  [[nodiscard]] std::optional<NodeIndex> find(Name name) const;

 private:
  std::vector<Node> nodes_;
  std::unordered_map<Name, NodeIndex> by_name_;
  std::unordered_multimap<std::string, NodeIndex> by_short_name_;
};

// Immutable. Records that have not changed are shared with earlier snapshots.
class Snapshot {
 public:
  using Jobs = std::vector<std::shared_ptr<const Job>>;

  Snapshot(std::shared_ptr<const NodeList> nodes, std::vector<Queue> queues, Jobs jobs);

  [[nodiscard]] const NodeList& nodes() const { return *nodes_; }
  [[nodiscard]] const std::vector<Queue>& queues() const { return queues_; }
  [[nodiscard]] const Jobs& jobs() const { return jobs_; }
  [[nodiscard]] const Job& job(JobIndex index) const { return *jobs_[index]; }

  [[nodiscard]] const Queue* find_queue(Name name) const;
  // By its id, with or without the server's name or domain.
  [[nodiscard]] std::optional<JobIndex> find_job(std::string_view id) const;

 private:
  std::shared_ptr<const NodeList> nodes_;
  std::vector<Queue> queues_;
  Jobs jobs_;
  std::unordered_multimap<std::string_view, JobIndex> by_short_id_;
};

}  // namespace lanai
