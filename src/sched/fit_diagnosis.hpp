// Node by node, why a job does not start: worked out on request from a finished Plan, by the pass's own checks.
#pragma once

#include <array>
#include <map>
#include <unordered_map>
#include <vector>

#include "sched/plan_replay.hpp"

namespace lanai {

struct NodeReport {
  NodeIndex node = 0;
  NodeRejection finding;
  Amount tasks = 0;  // that it could take now
};

// The first few of some nodes, in the manager's order.
class FirstNodes {
 public:
  void add(NodeIndex node);
  [[nodiscard]] const NodeIndex* begin() const { return nodes_.data(); }
  [[nodiscard]] const NodeIndex* end() const { return nodes_.data() + count_; }
  [[nodiscard]] NodeIndex front() const { return nodes_.front(); }

 private:
  std::array<NodeIndex, 3> nodes_{};
  std::size_t count_ = 0;
};

// The nodes, counted by what each has against one part of a job.
struct RejectionCounts {
  struct Row {
    NodeRejection finding;  // past the first few reservations or limits, one row with no subject stands for the rest
    Amount nodes = 0;
    Amount largest = 0;  // of the resource that they have too little of
    FirstNodes few;      // unless they are of the wrong kind
  };

  // The cluster's pool has too few of these for the job.
  struct Licence {
    Name name;
    Amount wanted = 0;
    Amount free = 0;  // all through its walltime
  };

  const Layout* layout = nullptr;  // the one that comes nearest to fitting
  std::size_t regions = 0;         // that there are to choose from
  std::size_t part = 0;            // the one that is in the way, by its place in the layout
  std::optional<Licence> licence;
  bool named_host = false;  // the part's host is a node's name, not a feature
  bool one_per_node = false;
  Amount room_now = 0;   // tasks
  Amount room_ever = 0;  // tasks, on the nodes in service if nothing ran; counted only until there are enough
  std::vector<Row> rows;
};

// Not for use by several threads at once.
class FitDiagnosis {
 public:
  FitDiagnosis(const Snapshot& cluster, const Config& config, const Inventory& inventory, const Plan& plan);

  // These are for jobs that are queued and readable.
  const RejectionCounts& census(JobIndex job);
  std::vector<NodeReport> nodes(JobIndex job);
  // The longest walltime with which it would fit now; 0 if none.
  Seconds longest_to_start_now(JobIndex job);
  // How many free processors only the jobs that a reservation admits can have now.
  Amount idle_reserved_procs();
  // A job that frees some of the nodes just as the reservation begins.
  [[nodiscard]] std::optional<JobIndex> awaited(const Reserved& reserved) const;

 private:
  // Nodes that are so alike, and so alike in use, that what is true of one is true of all.
  struct Cohort {
    Position example = 0;
    Amount nodes = 0;
    FirstNodes few;
  };
  // A Selection as a census needs it.
  struct NodeCount {
    std::vector<RejectionCounts::Row> barred;
    std::vector<Cohort> cohorts;
  };
  // When a job gives up which nodes.
  struct Release {
    Instant at;
    JobIndex job;
    const Allocation* allocation;
  };

  void note_engagements();
  void form_cohorts();
  const NodeCount& tally(const Selection& selection);
  std::vector<RejectionCounts::Row> count_barred(const NodeFilter& filter);
  RejectionCounts count(JobIndex job, const Layout& layout, std::size_t place);
  RejectionCounts count_worst_part(JobIndex job, const Layout& layout);
  [[nodiscard]] std::optional<RejectionCounts::Licence> scarce_licence(const Shape& shape, Seconds duration) const;
  auto without_own_reservation(JobIndex job, const auto& look);
  NodeReport examine_idle(const Chunk& part, Position node);
  NodeReport examine(const Chunk& part, Position node, Seconds walltime);
  [[nodiscard]] bool is_avoided(const Node& node) const;
  [[nodiscard]] Name scarce(const Chunk& part, std::span<const Amount> available) const;
  [[nodiscard]] NodeRejection why_busy(const Chunk& part, Position node) const;

  const Snapshot& cluster_;
  const Config& config_;
  const Plan& plan_;
  PlanReplay stage_;
  const NodeTable& machine_;
  Occupancy& occupancy_;
  Amounts free_;
  NodeSet monopolised_;
  NodeSet promised_;
  std::vector<Release> releases_;       // in order of time
  std::vector<std::size_t> cohort_of_;  // by Position
  std::size_t cohort_count_ = 0;
  std::unordered_map<const Selection*, NodeCount> tallies_;
  std::map<std::size_t, Seconds> longest_;  // by shape
  // By shape, walltime and, for a job with a reservation, the job.
  std::map<std::tuple<std::size_t, Seconds, std::optional<JobIndex>>, RejectionCounts> censuses_;
};

}  // namespace lanai
