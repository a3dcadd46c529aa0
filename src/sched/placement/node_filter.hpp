// Whether a node is of the kind that a task may use, however full it is.
#pragma once

#include <cstddef>
#include <cstdint>
#include <tuple>
#include <unordered_map>
#include <vector>

#include "sched/placement/access.hpp"
#include "sched/placement/node_groups.hpp"
#include "sched/placement/rejection.hpp"

namespace lanai {

// Who asks what is free.
struct Requester {
  const Access* access = nullptr;
  std::optional<Name> confined_to;  // a reservation; empty for any
  bool alone = false;               // it shares no node, though it may not use all of one

  [[nodiscard]] bool may_be_confined_to(const Reservation& reservation) const {
    return confined_to && (confined_to->empty() || reservation.answers_to(*confined_to));
  }
  friend bool operator==(const Requester&, const Requester&) = default;
};

// The part of the cluster that all of a job must lie in.
struct Region {
  Name partition;  // empty where the job may span them
  const NodeGroup* set = nullptr;
  const NodeGroup* speed = nullptr;

  friend bool operator==(const Region&, const Region&) = default;
};

// All that decides which nodes a group of tasks may use.
struct NodeFilter {
  NodeFilter(const Request& request, const TaskGroup& group, const Access& access, Region its_region,
             const NodeTable& machine, const Config& config);

  [[nodiscard]] std::size_t hash() const;
  friend bool operator==(const NodeFilter&, const NodeFilter&) = default;

  Requester requester;
  Region region;
  std::optional<Position> host;
  Name host_alias;       // a host that is no node's name; nodes that are parts of that host have it as a feature
  Name absent_resource;  // one that the tasks need, and that no node has
  std::vector<Name> features;
  Name arch;
  Name opsys;
  bool may_time_share = false;
  Amount exact_procs = 0;
  Amount least_memory = 0;
  std::vector<Name> hosts;       // that it lists
  std::vector<Name> partitions;  // that it may span
  std::vector<Name> subject_to;  // as in JobConstraints
};

// Those of the job's partitions that it also asks for.
std::vector<Name> usable_partitions(const Request& request, const Access& access);

// The nodes that pass a filter, whether they are in service or not.
struct Selection {
  const NodeFilter* filter = nullptr;
  NodeSet nodes;
  std::size_t size = 0;
  std::size_t size_in_service = 0;
  NodeSet closed;                            // those that would pass but for a rule that is not applied
  const UnappliedRule* closed_by = nullptr;  // the first such rule
  bool lacks_reservation = false;            // it is confined to one, and none admits it
};

// The nodes that one of a filter's checks turns away.
struct Bar {
  NodeRejection finding;
  const NodeSet* nodes;
};

// Puts each question to the nodes once, however many filters ask it. What it returns lives as long as it does.
class NodeSieve {
 public:
  NodeSieve(const NodeTable& machine, const Config& config);

  const Selection& select(NodeFilter wanted);
  // The filter's host, or else every node; and, in the order of RejectReason, what turns some of those away.
  [[nodiscard]] NodeSet candidates(const NodeFilter& filter) const;
  std::vector<Bar> bars(const NodeFilter& filter);

 private:
  using Question = std::tuple<RejectReason, Name, std::size_t>;
  struct QuestionHash {
    std::size_t operator()(const Question& question) const;
  };

  Bar bar(NodeRejection finding, std::size_t variant, const auto& fails);
  void bar_by_place(const NodeFilter& filter, std::vector<Bar>& all);
  void bar_by_kind(const NodeFilter& filter, std::vector<Bar>& all);
  std::vector<std::pair<const UnappliedRule*, Bar>> bars_by_unapplied_rules(const NodeFilter& filter);
  Bar bar_by_confinement(const Requester& requester, Name reservation);
  [[nodiscard]] NodeSet walled_off_from(const Access& access) const;
  [[nodiscard]] std::vector<std::size_t> reservations_open_to(const Requester& requester) const;

  const NodeTable& machine_;
  const Config& config_;
  NodeSet walled_;                        // by any reservation that has whole nodes for ever
  std::vector<std::size_t> overlapping_;  // such reservations, if some of their nodes are another's too
  std::unordered_map<Question, NodeSet, QuestionHash> answers_;
  std::unordered_map<NodeFilter, Selection, OwnHash> selections_;
};

}  // namespace lanai
