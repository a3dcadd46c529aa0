// What one pass has worked out, and the next can use again. It saves time, and never affects a result.
#pragma once

#include <cstdint>
#include <deque>
#include <memory>
#include <optional>
#include <vector>

#include "sched/planning_context.hpp"
#include "sched/policy/eligible_time.hpp"

namespace lanai {

// What is known of one job, so that most passes need not look at the job itself. One that changes is a new object, and
// gets a new entry.
struct JobEntry {
  JobEntry(std::shared_ptr<const Job> its_job, const EffectivePolicy& its_terms, const Access& its_access);

  void predict(const RuntimeHistories& runtime_histories);
  [[nodiscard]] Demand demand() const { return {&job->request, procs, walltime}; }
  // For one that has an allocation.
  [[nodiscard]] Demand demand_from(Instant now) const {
    return {&job->request, procs, std::min(until - now, walltime)};
  }

  std::shared_ptr<const Job> job;
  RecordPtr stored;  // as the SchedulerState has it
  const EffectivePolicy* terms;
  const Access* access;
  Window reservation_window{Instant{}, end_of_time};  // see NodeTable::reservation_window()
  const Shape* shape = nullptr;                       // null unless it is queued and readable
  std::size_t id_hash;
  Wait wait;
  Seconds walltime;
  RuntimeHistoryPtr runtime_history;       // its user's, from which the next was made
  Seconds expected{};                      // 0 until then
  const Allocation* allocation = nullptr;  // what it occupies in the timeline
  Instant until;                           // and until when
  Amount procs = 0;                        // of the allocation, or else of the shape
  Flags flags;                             // its own and its credentials'
  JobState state;
  bool ends_on_time = false;       // it runs, and `until` is when its walltime is up
  bool cleared = false;            // by the EligibilityFilter, for as long as the record stays as it is
  bool beyond_soft_queue = false;  // over a soft limit on waiting jobs, in this pass
};

// What is known of one shape.
struct ShapeFitCache {
  std::optional<Verdict> misfit;
  Seconds too_long{};  // fails to start now, until the timeline gains something
  std::uint64_t too_long_at_gains = 0;
  Seconds short_enough{};  // can start now, until the timeline changes
  std::uint64_t short_enough_at_changes = 0;
  Seconds hopeless{};  // has no reservation to be had, until the timeline gains something
  std::uint64_t hopeless_at_gains = 0;
};

// It serves one Config, one Inventory, and one list of reservations and of queues.
class PassCache : public PlanningContext {
 public:
  PassCache(const Snapshot& cluster, const Config& config, const Inventory& inventory,
            std::shared_ptr<const Reservations> reservations, std::vector<Name> asked_resources)
      : PlanningContext{cluster, config, inventory, std::move(reservations), std::move(asked_resources)},
        config_{config} {}

  // Brings the entries, the timeline and the usage up to date. False if it does not suit the cluster, and is spoilt.
  bool follow(const Snapshot& cluster, const SchedulerState& state, Instant now);

  std::vector<JobEntry*> entries;         // by JobIndex
  std::vector<ShapeFitCache> experience;  // by the shape's id

 private:
  bool match_entries(const Snapshot::Jobs& jobs);
  bool enter(const std::shared_ptr<const Job>& job);
  void forget(std::span<JobEntry* const> gone);
  void update(JobEntry& entry, const SchedulerState& state, Instant now);
  void occupy(JobEntry& entry, Instant now);
  void vacate(JobEntry& entry);
  [[nodiscard]] std::optional<Verdict> misfit(const Shape& shape);
  [[nodiscard]] const UnappliedRule* rule_in_the_way(Shape shape);

  const Config& config_;
  std::deque<JobEntry> store_;
  std::vector<JobEntry*> spare_;
  std::vector<JobEntry*> earlier_;
};

}  // namespace lanai
