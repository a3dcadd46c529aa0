// Maps OpenPBS's vnodes (the parts into which a host is divided) to the scheduler's Nodes, and back. One chunk of a job
// (a set of resources that must be on one host) may span several vnodes of a host, so a host's vnodes with the same
// features and rules are merged into one Node. HostMap also tracks each vnode's free resources, so that it can choose
// the vnodes when a job starts.
#pragma once

#include <set>
#include <unordered_map>

#include "common/attribute_table.hpp"
#include "model/snapshot.hpp"
#include "openpbs/select_reader.hpp"

namespace lanai::openpbs {

class HostMap {
 public:
  // `definitions` must outlive this object.
  HostMap(std::vector<Record> vnodes, const ResourceDefinitions& definitions);

  // Builds the Nodes. Each has its vnodes' own features, plus each requested feature (such as speed>=3) that it
  // satisfies.
  [[nodiscard]] std::vector<Node> nodes(const std::set<Name>& requested_features) const;
  // The name of the Node that contains `vnode`; empty if the vnode is unknown.
  [[nodiscard]] Name node_of(Name vnode) const;
  // Enlarges the allocation to all processors of each of its nodes.
  [[nodiscard]] Allocation whole_nodes(Allocation allocation) const;
  // Adds to `review` the vnode attributes that Lanai does not apply, and the limitations on hosts with several vnodes.
  void review(RuleReview& review) const;
  // The name of the UnappliedRule that keeps place=scatter and place=exclhost jobs off hosts that map to several Nodes.
  static inline const Name unlike_vnodes_rule{"host.unlike_vnodes"};
  // The nodes that pbs_rsub may reserve. Empty means all nodes, and the single name "(none)" means no node.
  [[nodiscard]] std::vector<Name> nodes_for_reservations() const;
  // Whether some vnode could be provisioned with a feature such as aoe=rhel9, and no vnode has that feature now.
  [[nodiscard]] bool needs_provisioning(Name feature) const;
  // The nodes that serve the queue. Empty means all nodes, and the single name "(none)" means no node.
  [[nodiscard]] std::vector<Name> nodes_for(std::string_view queue) const;
  // For place=group=RESOURCE: one feature, such as rack=r1, for each value that the resource has on any vnode.
  [[nodiscard]] std::vector<Name> placement_set_features(std::string_view resource) const;

  // The next three take an exec_vnode, such as (n1:ncpus=2)+(n3[0]:ncpus=4+n3[1]:ncpus=2), and throw Error if it is
  // malformed. `with_procs` is false for a suspended job, which holds its other resources but no processors.
  [[nodiscard]] Allocation allocation_of(std::string_view exec_vnode) const;
  // Subtracts a job's resources from its vnodes' free resources.
  void occupy(std::string_view exec_vnode, bool with_procs);
  // Notes that a listed job or reservation accounts for part of its vnodes' resources_assigned.
  void account_for_assigned(std::string_view exec_vnode, bool with_procs, bool is_reservation);
  // Call last. Treats the rest of each vnode's resources_assigned as used by jobs or reservations that the server does
  // not list. `listed` holds the short ids of all listed jobs.
  void compute_unlisted_use(const std::set<std::string, std::less<>>& listed);

  // `now` uses the vnodes' free resources. `later`, for a reservation, assumes that the vnodes are idle.
  enum class When : bool { now, later };
  // Chooses vnodes for chunks, each paired with the name of its Node, and returns the exec_vnode. Nullopt if a Node is
  // unknown, or has several vnodes and they lack the resources. The free resources of a Node with a single vnode are
  // not checked.
  [[nodiscard]] std::optional<std::string> place(const std::vector<std::pair<const Chunks*, Name>>& chunks,
                                                 When when) const;

 private:
  struct Vnode {
    Record record;
    Name name;
    NodeState state = NodeState::up;
    Resources available;  // resources_available: the vnode's total
    Resources free;
    Resources unlisted;  // assigned to jobs or reservations that are not listed
    Amount unlisted_jobs = 0;
    bool has_listed_reservation = false;
  };
  // The vnodes that form one Node.
  struct VnodeGroup {
    Name name;
    Name host;
    std::vector<std::size_t> members;  // indexes in vnodes_; the first gives the Node its features and rules
  };

  void add_host(Name host, std::vector<std::size_t> members);
  [[nodiscard]] std::vector<Name> features_of(const Record& vnode) const;
  [[nodiscard]] Node node_for(const VnodeGroup& group, const std::set<Name>& requested_features) const;
  void for_each_part(std::string_view exec_vnode, const auto& visit) const;
  [[nodiscard]] std::optional<std::string> place_chunk(const Chunks& chunk, const VnodeGroup& group,
                                                       std::map<std::size_t, Resources>& free) const;

  const ResourceDefinitions& definitions_;
  std::vector<Vnode> vnodes_;
  std::vector<VnodeGroup> groups_;
  std::unordered_map<Name, std::pair<std::size_t, std::size_t>> by_vnode_;  // indexes in vnodes_ and groups_
  std::unordered_map<Name, std::size_t> by_node_;                           // index in groups_
};

}  // namespace lanai::openpbs
