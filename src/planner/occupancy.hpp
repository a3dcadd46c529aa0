// The timeline in terms of jobs: what runs, what is out of use, and what a pass adds to that.
#pragma once

#include "model/ledger.hpp"
#include "planner/machine.hpp"

namespace lanai {

class Occupancy {
 public:
  // Nodes that are out of service, overloaded or avoided are taken from the start.
  Occupancy(const Machine& machine, const Config& config, const NodeRecords& troubled, Instant now);

  // Takes what a job holds now, if anything. A start that is not yet confirmed counts.
  void take_present(const Job& job, const JobRecord* record, Seconds walltime);
  void take(const Job& job, const Allocation& allocation, Window window);
  void give_back(const Job& job, const Allocation& allocation, Window window);

  [[nodiscard]] const Timeline& timeline() const { return timeline_; }

 private:
  void take_procs(NodeIndex node, Amount procs, Instant until);
  void change(const Job& job, const Allocation& allocation, Window window, decltype(&Timeline::take) how);

  const Machine& machine_;
  const Config& config_;
  Instant now_;
  Timeline timeline_;
  Amounts amounts_;
};

// The nodes that a job holds or is being started on; null if none.
const Allocation* present_allocation(const Job& job, const JobRecord* record);

// When such a job will free them. One that is past its walltime is always expected to end by the next poll.
Instant expected_end(const Job& job, Seconds walltime, const Config& config, Instant now);

}  // namespace lanai
