// The nodes as maui.cfg amends them, and the policy of each.
#pragma once

#include <deque>
#include <memory>
#include <vector>

#include "config/config.hpp"
#include "model/snapshot.hpp"

namespace lanai {

class Inventory {
 public:
  // It must not outlive the Config.
  Inventory(std::shared_ptr<const NodeList> reported, const Config& config);

  [[nodiscard]] bool is_of(const Snapshot& cluster) const { return cluster.shared_nodes() == reported_; }
  // In the same order as reported.
  [[nodiscard]] const NodeList& nodes() const { return *amended_; }
  [[nodiscard]] const NodePolicy& policy(NodeIndex node) const { return *traits(node).policy; }
  [[nodiscard]] Name partition(NodeIndex node) const { return traits(node).partition; }
  [[nodiscard]] Amount proc_speed(NodeIndex node) const { return traits(node).proc_speed; }
  [[nodiscard]] double speed(NodeIndex node) const { return policy(node).speed.value_or(1); }
  // In the order of their first nodes.
  [[nodiscard]] const std::vector<Name>& partitions() const { return partitions_; }
  // Whether any node is another manager's than this one's.
  [[nodiscard]] bool has_others_than(Name manager) const { return !manager.empty() || has_later_managers_; }
  // Whether maui.cfg or a resource manager puts a limit on what runs on any node; and a limit of one kind.
  [[nodiscard]] bool has_node_limits() const { return limit_kinds_ != FlagSet<NodeLimit::Of>{}; }
  [[nodiscard]] bool has_node_limit(NodeLimit::Of kind) const { return limit_kinds_.has(kind); }
  [[nodiscard]] bool has_any(Name resource) const { return totals_[resource] > 0; }

  // The job's largest share of the cluster's processors, memory, swap or disk, in processors.
  [[nodiscard]] double equivalents(const Request& request, Amount procs) const;
  // The rest of its nodes' processors, for which a job is charged if it has those to itself.
  [[nodiscard]] Amount procs_beside(const Allocation& allocation) const;
  // That of its first node. Empty if there is no such node.
  [[nodiscard]] Name partition_of(const Allocation& allocation) const;
  // For the allocation manager; DEFAULT for a node that has none, or is not known.
  [[nodiscard]] Name type_of(Name host) const;
  // What a walltime comes to on these nodes.
  [[nodiscard]] Seconds walltime_on(const Allocation& allocation, Seconds walltime) const;

 private:
  struct Traits {
    const NodePolicy* policy = nullptr;
    Name partition;
    Amount proc_speed = 0;
  };
  [[nodiscard]] const Traits& traits(NodeIndex node) const { return traits_[traits_.size() > 1 ? node : 0]; }
  void amend();
  void add_server_limits();

  const NodeConfig& config_;
  std::shared_ptr<const NodeList> reported_;
  std::shared_ptr<const NodeList> amended_;
  std::vector<Traits> traits_;  // one for all, where all are alike
  std::deque<NodePolicy> with_server_limits_;
  FlagSet<NodeLimit::Of> limit_kinds_;
  std::vector<Name> partitions_;
  Resources totals_;
  bool has_later_managers_ = false;
};

// Whether the job shares its nodes with no other. `flags` are those of its credentials.
inline bool is_exclusive(const Request& request, Flags flags, const Config& config) {
  return request.exclusive || flags.has(Flag::dedicated) || config.nodes.access.value >= NodeAccess::single_job;
}

// A walltime on nodes of this speed.
Seconds scaled(Seconds walltime, double speed);

}  // namespace lanai
