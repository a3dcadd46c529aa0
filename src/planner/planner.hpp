// The state of one pass, and the few moves that its steps are made of.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "model/plan.hpp"
#include "planner/occupancy.hpp"
#include "planner/placement.hpp"
#include "policy/eligibility.hpp"

namespace lanai {

class Planner {
 public:
  // Accounts for all that runs already.
  Planner(const Snapshot& cluster, const Config& config, const Ledger& ledger, Instant now);

  [[nodiscard]] const Config& config() const { return config_; }
  [[nodiscard]] const Snapshot& cluster() const { return cluster_; }
  [[nodiscard]] Instant now() const { return plan_.now; }
  [[nodiscard]] const Decision& decision(JobIndex job) const { return plan_.decisions[job]; }
  // The waiting jobs, highest priority first.
  [[nodiscard]] const std::vector<JobIndex>& waiting() const { return plan_.queue; }

  // Puts a waiting job to the Gate. Returns whether it may be scheduled.
  bool admit(JobIndex job);
  // Whether the job has neither started, nor a reservation, nor anything against it but a lack of room or a limit.
  [[nodiscard]] bool is_open(JobIndex job) const { return is<NoRoom, BehindJob>(decision(job).verdict); }
  [[nodiscard]] std::optional<OverLimit> over_limit(JobIndex job, LimitLevel level) const;

  [[nodiscard]] bool fits_now(JobIndex job);
  // Starts the job if it fits now. Limits are the caller's to check.
  bool try_start(JobIndex job, bool backfilled);
  // Takes back the latest start.
  void undo_start();
  // At the earliest time that it fits; false if there is none.
  bool reserve(JobIndex job);
  void reserve(JobIndex job, JobReservation reservation);
  void cancel_reservation(JobIndex job);
  // Its reservation is due, but starting would break a soft limit.
  void defer_for_limit(JobIndex job, const OverLimit& limit);
  void note_behind(JobIndex job, JobIndex leader) { plan_.decisions[job].verdict = BehindJob{leader}; }

  // Gives each job that still waits its final verdict, and gathers the changes to the Ledger.
  Plan finish() &&;

 private:
  struct Entry {
    const Terms* terms = nullptr;
    const Shape* shape = nullptr;
    RecordPtr stored;
  };
  // What is known of a shape.
  struct Experience {
    bool examined = false;
    std::optional<Verdict> misfit;
    Seconds too_long = Seconds::max();  // fails to start now, until the timeline gains something
    std::uint64_t too_long_at_gains = 0;
    Seconds short_enough{};  // can start now, until the timeline changes
    std::uint64_t short_enough_at_changes = 0;
  };

  void enter(JobIndex index, const Ledger& ledger);
  [[nodiscard]] std::optional<Verdict> misfit(const Shape& shape);
  [[nodiscard]] Window window_from(Instant start, JobIndex job) const {
    return {start, start + decision(job).walltime};
  }
  [[nodiscard]] JobRecord draft(JobIndex job) const;
  void keep(JobIndex job, JobRecord record);
  void conclude(JobIndex job);
  void update_record(JobIndex job);
  void expect_change(Instant when);

  const Snapshot& cluster_;
  const Config& config_;
  Machine machine_;
  TermsBook terms_;
  ShapeCatalogue shapes_;
  Gate gate_;
  Occupancy occupancy_;
  Placer placer_;
  Timeline empty_;
  Placer placer_in_empty_;
  Placer placer_with_nodes_back_;
  std::vector<Entry> entries_;
  std::vector<Experience> experience_;
  Plan plan_;
};

}  // namespace lanai
