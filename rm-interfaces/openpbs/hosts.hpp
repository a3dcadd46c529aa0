// Vnodes as the scheduler's nodes. A chunk may lie on several vnodes of a host, so those that are alike are one node.
#pragma once

#include <set>
#include <unordered_map>

#include "common/attribute_table.hpp"
#include "model/snapshot.hpp"
#include "openpbs/select_reader.hpp"

namespace lanai::openpbs {

class Hosts {
 public:
  // It must not outlive the definitions.
  Hosts(std::vector<Record> vnodes, const Definitions& definitions);

  // Each has those of the `asked` features that it meets, besides those that it names.
  [[nodiscard]] std::vector<Node> nodes(const std::set<Name>& asked) const;
  // Empty for a vnode that is not known.
  [[nodiscard]] Name node_of(Name vnode) const;
  // All of each node that the allocation touches.
  [[nodiscard]] Allocation whole_nodes(Allocation allocation) const;
  // Reports the vnodes' attributes that are not applied, and the hosts that have several vnodes.
  void review(RuleReview& review) const;
  // The rule that keeps place=scatter and place=exclhost off a host whose vnodes are several nodes.
  static inline const Name unlike_vnodes_rule{"host.unlike_vnodes"};
  // The nodes that pbs_rsub may have; empty for all.
  [[nodiscard]] std::vector<Name> nodes_for_reservations() const;
  // Whether a vnode could be given what a feature such as aoe=rhel9 asks for, and none has it now.
  [[nodiscard]] bool needs_provisioning(Name feature) const;
  // The nodes that serve the queue; empty for all.
  [[nodiscard]] std::vector<Name> nodes_for(std::string_view queue) const;
  // The features that tell apart the values of a resource, for place=group.
  [[nodiscard]] std::vector<Name> groups_by(std::string_view resource) const;

  // These read (n1:ncpus=2)+(n3[0]:ncpus=4+n3[1]:ncpus=2), and throw Error.
  [[nodiscard]] Allocation allocation_of(std::string_view exec_vnode) const;
  void occupy(std::string_view exec_vnode, bool with_procs);
  // For a running job or reservation that the server counts in its vnodes' resources_assigned.
  void explain_assigned(std::string_view exec_vnode, bool with_procs, bool is_reservation);
  // After those: takes what else the vnodes have assigned. `listed` has the short ids of all the jobs that are known.
  void take_unlisted(const std::set<std::string, std::less<>>& listed);

  enum class When : bool { now, later };
  // The exec_vnode that puts each chunk on the node given for it. Nothing if the vnodes have no room; later, they are
  // taken to be idle.
  [[nodiscard]] std::optional<std::string> place(const std::vector<std::pair<const Chunks*, Name>>& chunks,
                                                 When when) const;

 private:
  struct Vnode {
    Record record;
    Name name;
    NodeState state = NodeState::up;
    Resources available;
    Resources free;
    Resources unlisted;  // assigned to jobs or reservations that are not listed
    Amount unlisted_jobs = 0;
    bool has_listed_reservation = false;
  };
  struct Group {
    Name name;
    Name host;
    std::vector<std::size_t> members;  // the first has its traits
  };

  void add_host(Name host, std::vector<std::size_t> members);
  [[nodiscard]] std::vector<Name> features_of(const Record& vnode) const;
  [[nodiscard]] Node node_for(const Group& group, const std::set<Name>& asked) const;
  void for_each_part(std::string_view exec_vnode, const auto& visit) const;
  [[nodiscard]] std::optional<std::string> place_chunk(const Chunks& chunk, const Group& group,
                                                       std::map<std::size_t, Resources>& free) const;

  const Definitions& definitions_;
  std::vector<Vnode> vnodes_;
  std::vector<Group> groups_;
  std::unordered_map<Name, std::pair<std::size_t, std::size_t>> by_vnode_;  // its place, and its group's
  std::unordered_map<Name, std::size_t> by_node_;
};

}  // namespace lanai::openpbs
