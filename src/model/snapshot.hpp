// The cluster at one moment: the jobs, nodes and queues from one poll of the resource manager, or from the latest poll
// of each if there are several. It is the pass's input, and is immutable, so any thread may read it.
#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "base/hash_index.hpp"
#include "model/job.hpp"
#include "model/job_changes.hpp"
#include "model/manager_info.hpp"
#include "model/node.hpp"
#include "model/queue.hpp"

namespace lanai {

// Positions in one Snapshot's lists. They mean nothing in another Snapshot.
using JobIndex = std::size_t;
using NodeIndex = std::size_t;

// The nodes in the resource manager's order, with look-up by name.
class NodeList {
 public:
  // Nodes sorted by short host name (without the domain), in lower case.
  using Directory = std::span<const std::pair<std::string, NodeIndex>>;

  explicit NodeList(std::vector<Node> nodes);

  [[nodiscard]] const Node& operator[](NodeIndex index) const { return nodes_[index]; }
  [[nodiscard]] std::size_t size() const { return nodes_.size(); }
  [[nodiscard]] auto begin() const { return nodes_.begin(); }
  [[nodiscard]] auto end() const { return nodes_.end(); }
  // Finds a node by its exact name, or else by its short or full name in any letter case.
  [[nodiscard]] std::optional<NodeIndex> find(Name name) const {
    const auto exact = by_name_.find(name.hash(), [&](NodeIndex index) { return names_[index] == name; });
    return exact ? exact : find_loosely(name);
  }
  // Whether each node has the same index in both lists.
  [[nodiscard]] bool has_names_of(const NodeList& other) const { return this == &other || names_ == other.names_; }
  [[nodiscard]] Amount procs_in_service() const;
  // The nodes whose short names begin with `prefix`, which must be in lower case.
  [[nodiscard]] Directory starting_with(std::string_view prefix) const;
  [[nodiscard]] Directory with_short_name_of(Name host) const;
  // The nodes whose Node::host is `host`, by its short or full name in any letter case, in the list's order. Empty for
  // a host that is a single node of the same name.
  [[nodiscard]] std::span<const NodeIndex> vnodes_on(Name host) const;
  // Whether any node has a Node::host.
  [[nodiscard]] bool has_vnodes() const { return !by_host_.empty(); }

 private:
  [[nodiscard]] std::optional<NodeIndex> find_loosely(Name name) const;

  std::vector<Node> nodes_;
  std::vector<Name> names_;  // of the nodes, close together for a quick look-up
  HashIndex by_name_;
  std::vector<std::pair<std::string, NodeIndex>> by_short_name_;  // sorted
  std::unordered_map<Name, std::vector<NodeIndex>> by_host_;
  std::vector<std::pair<std::string, NodeIndex>> by_short_host_;  // the first node of each entry of by_host_; sorted
};

// Jobs and node lists that have not changed are shared with earlier Snapshots.
class Snapshot {
 public:
  using Jobs = std::vector<std::shared_ptr<const Job>>;

  Snapshot(std::shared_ptr<const NodeList> nodes, std::vector<Queue> queues, Jobs jobs,
           std::vector<NodeLoad> loads = {}, std::vector<ManagerInfo> managers = {})
      : nodes_{std::move(nodes)},
        loads_{std::move(loads)},
        queues_{std::move(queues)},
        jobs_{std::move(jobs)},
        managers_{std::move(managers)} {}

  [[nodiscard]] const NodeList& nodes() const { return *nodes_; }
  [[nodiscard]] const std::shared_ptr<const NodeList>& shared_nodes() const { return nodes_; }
  // By NodeIndex, or empty if nothing is measured.
  [[nodiscard]] const std::vector<NodeLoad>& loads() const { return loads_; }
  [[nodiscard]] const std::vector<Queue>& queues() const { return queues_; }
  [[nodiscard]] const Jobs& jobs() const { return jobs_; }
  [[nodiscard]] const Job& job(JobIndex index) const { return *jobs_[index]; }
  // May leave out a resource manager whose information is all defaults.
  [[nodiscard]] const std::vector<ManagerInfo>& managers() const { return managers_; }
  // The information of the resource manager with that tag, or the defaults.
  [[nodiscard]] const ManagerInfo& manager_info(Name manager) const;
  [[nodiscard]] const Dialect& dialect(Name manager) const { return manager_info(manager).dialect; }
  // The nodes that power saving has switched off, or is waking.
  [[nodiscard]] std::span<const UnpoweredNode> unpowered() const {
    return managers_.empty() ? std::span<const UnpoweredNode>{} : managers_.front().unpowered;
  }
  // Null if the node is not one of them.
  [[nodiscard]] const UnpoweredNode* find_unpowered(Name node) const {
    const auto all = unpowered();
    const auto found = std::ranges::lower_bound(all, node, std::less{}, &UnpoweredNode::node);
    return found != all.end() && found->node == node ? &*found : nullptr;
  }
  // Whether the job's resource manager hides the job from `user`. The caller must exempt administrators.
  [[nodiscard]] bool hides(const Job& job, std::string_view user) const {
    return manager_info(job.credentials.manager).rules.hides_others_jobs && job.credentials.user.view() != user &&
           job.submitter.view() != user;
  }
  [[nodiscard]] bool hides_jobs() const {
    return std::ranges::any_of(managers_, [](const ManagerInfo& each) { return each.rules.hides_others_jobs; });
  }
  [[nodiscard]] std::shared_ptr<const Snapshot> with_jobs(Jobs jobs) const {
    return std::make_shared<const Snapshot>(nodes_, queues_, std::move(jobs), loads_, managers_);
  }
  // Moves the jobs out, to build the next Snapshot. Only for a Snapshot that nobody else holds.
  [[nodiscard]] Jobs take_jobs() && { return std::move(jobs_); }

  // Finds a job by its id, with or without the server's name or domain.
  [[nodiscard]] std::optional<JobIndex> find_job(std::string_view id) const;
  // The jobs that hold nodes or have finished, in ascending order.
  [[nodiscard]] const std::vector<JobIndex>& jobs_past_waiting() const;
  // A job that has changed is both gone and added. The last result is kept, so asking again costs nothing.
  [[nodiscard]] std::shared_ptr<const JobChanges> changes_since(const Snapshot& earlier) const;
  // find_job() and jobs_past_waiting() read every job when they are first called. Calling this before them saves that
  // for the jobs that `earlier` has too. It changes no result.
  void take_indexes_from(const Snapshot& earlier) const;

 private:
  static std::uint64_t new_serial();
  void index_by_id() const;

  std::shared_ptr<const NodeList> nodes_;
  std::vector<NodeLoad> loads_;
  std::vector<Queue> queues_;
  Jobs jobs_;
  std::vector<ManagerInfo> managers_;
  std::uint64_t serial_ = new_serial();  // no other Snapshot has the same
  mutable std::mutex changes_mutex_;
  mutable std::uint64_t compared_serial_ = 0;  // of the Snapshot that `changes_` are since
  mutable std::shared_ptr<const JobChanges> changes_;
  mutable std::once_flag indexed_by_id_;
  mutable std::vector<std::uint32_t> id_hashes_;  // of each job's short id
  mutable HashIndex by_short_id_;
  mutable std::once_flag indexed_by_state_;
  mutable std::vector<JobIndex> past_waiting_;
};

}  // namespace lanai
