// Node by node, why a job does not start: worked out on request from a finished Plan, by the pass's own checks.
#pragma once

#include <map>
#include <unordered_set>
#include <vector>

#include "model/plan.hpp"
#include "planner/occupancy.hpp"
#include "planner/placement.hpp"

namespace lanai {

struct NodeReport {
  NodeIndex node = 0;
  Finding finding;
  Amount tasks = 0;  // that it could take now
};

// The nodes, counted by what each has against one part of a job.
struct Census {
  struct Row {
    Finding finding;
    Amount nodes = 0;
    Amount largest = 0;     // of the resource that they have too little of
    std::vector<Name> few;  // the first of them
  };

  std::size_t part = 0;     // the one that is in the way, by its place in the request
  bool named_host = false;  // the part's host is a node's name, not a feature
  bool one_per_node = false;
  Amount room_now = 0;   // tasks
  Amount room_ever = 0;  // tasks, on the nodes in service if nothing ran
  std::vector<Row> rows;
};

// Not for use by several threads at once.
class Survey {
 public:
  Survey(const Snapshot& cluster, const Config& config, const Plan& plan);

  // These are for jobs that are queued and readable.
  const Census& census(JobIndex job);
  std::vector<NodeReport> nodes(JobIndex job);
  // The longest walltime with which it would fit now; 0 if none.
  Seconds longest_to_start_now(JobIndex job);

 private:
  const Shape& shape_of(JobIndex job);
  std::vector<NodeReport> examine(JobIndex job, const Part& part);
  NodeReport examine(const Part& part, NodeIndex node, Seconds walltime);
  [[nodiscard]] Name scarce(const Part& part, std::span<const Amount> available) const;
  [[nodiscard]] Finding why_busy(const Part& part, const Node& node) const;
  Census count(JobIndex job, std::size_t place);

  const Snapshot& cluster_;
  const Config& config_;
  const Plan& plan_;
  Machine machine_;
  TermsBook terms_;
  ShapeCatalogue shapes_;
  Occupancy occupancy_;
  Placer placer_;
  Amounts free_;
  std::unordered_set<Name> monopolised_;
  std::map<std::size_t, Seconds> longest_;  // by shape
  // By shape, walltime and, for a job with a reservation, the job.
  std::map<std::tuple<std::size_t, Seconds, std::optional<JobIndex>>, Census> censuses_;
};

}  // namespace lanai
