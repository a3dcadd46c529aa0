// Vnodes as the scheduler's nodes. A chunk may lie on several vnodes of a host, so those that are alike are one node.
#pragma once

#include <set>
#include <unordered_map>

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
  // A vnode whose own `sharing` keeps a second job off it. Empty if there is none.
  [[nodiscard]] Name first_unshared() const;
  // The nodes that serve the queue; empty for all.
  [[nodiscard]] std::vector<Name> nodes_for(std::string_view queue) const;
  // The features that tell apart the values of a resource, for place=group.
  [[nodiscard]] std::vector<Name> groups_by(std::string_view resource) const;

  // These read (n1:ncpus=2)+(n3[0]:ncpus=4+n3[1]:ncpus=2), and throw Error.
  [[nodiscard]] Allocation allocation_of(std::string_view exec_vnode) const;
  void occupy(std::string_view exec_vnode, bool with_procs);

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
