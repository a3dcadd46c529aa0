// Everything that one read of the resource manager returned.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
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
  // Short names, in lower case.
  using Directory = std::span<const std::pair<std::string, NodeIndex>>;

  explicit NodeList(std::vector<Node> nodes);

  [[nodiscard]] const Node& operator[](NodeIndex index) const { return nodes_[index]; }
  [[nodiscard]] std::size_t size() const { return nodes_.size(); }
  [[nodiscard]] auto begin() const { return nodes_.begin(); }
  [[nodiscard]] auto end() const { return nodes_.end(); }
  // By its exact name, or else by short or full name in any case.
  [[nodiscard]] std::optional<NodeIndex> find(Name name) const;
  [[nodiscard]] Directory starting_with(std::string_view prefix) const;
  [[nodiscard]] Directory with_short_name_of(Name host) const;

 private:
  std::vector<Node> nodes_;
  std::unordered_map<Name, NodeIndex> by_name_;
  std::vector<std::pair<std::string, NodeIndex>> by_short_name_;  // sorted
};

// Immutable. Records that have not changed are shared with earlier snapshots.
class Snapshot {
 public:
  using Jobs = std::vector<std::shared_ptr<const Job>>;

  Snapshot(std::shared_ptr<const NodeList> nodes, std::vector<Queue> queues, Jobs jobs)
      : nodes_{std::move(nodes)}, queues_{std::move(queues)}, jobs_{std::move(jobs)} {}

  [[nodiscard]] const NodeList& nodes() const { return *nodes_; }
  [[nodiscard]] const std::shared_ptr<const NodeList>& shared_nodes() const { return nodes_; }
  [[nodiscard]] const std::vector<Queue>& queues() const { return queues_; }
  [[nodiscard]] const Jobs& jobs() const { return jobs_; }
  [[nodiscard]] const Job& job(JobIndex index) const { return *jobs_[index]; }
  // To make the next Snapshot of, where nobody shares this one.
  [[nodiscard]] Jobs take_jobs() && { return std::move(jobs_); }

  // By its id, with or without the server's name or domain.
  [[nodiscard]] std::optional<JobIndex> find_job(std::string_view id) const;

 private:
  void index_jobs() const;

  std::shared_ptr<const NodeList> nodes_;
  std::vector<Queue> queues_;
  Jobs jobs_;
  // Made when it is first needed: a hash table with linear probing, whose entries are a JobIndex plus one.
  mutable std::once_flag indexed_;
  mutable std::vector<std::uint32_t> by_short_id_;
};

}  // namespace lanai
