// PassCache: what one scheduling pass has computed and the next can reuse, so that a pass costs little more than what
// changed. The Scheduler owns it and the Planner works on it. It never affects a result.
#pragma once

#include <cstdint>
#include <deque>
#include <memory>
#include <memory_resource>
#include <optional>
#include <tuple>
#include <vector>

#include "sched/planning_context.hpp"
#include "sched/policy/eligible_time.hpp"
#include "sched/run_predictor.hpp"

namespace lanai {

// The cached facts about one job, so that most passes need not read the Job itself. A job that changes is a new object
// in the Snapshot, and so gets a new entry.
//
// Plans point to the entries' JobTerms, so those never change once a pass has seen them: PassCache::unshared() makes a
// new entry first. There, `record` is the one in the SchedulerState, without the present pass's changes, and `walltime`
// is the shortest of a waiting shrink-to-fit job.
struct JobEntry : JobTerms {
  JobEntry(std::shared_ptr<const Job> new_job, const EffectivePolicy& job_policy, const Access& job_access);

  [[nodiscard]] Demand demand() const { return {&job->request, procs, walltime}; }
  // For a job that has an allocation: its demand for the rest of its run.
  [[nodiscard]] Demand demand_from(Instant now) const {
    return {&job->request, procs, std::min(until - now, walltime)};
  }

  // Sets the two members that the LinearPriority depends on. An entry that is shared must keep its walltime.
  void resize(Amount new_procs, Seconds new_walltime) {
    procs = new_procs;
    if (walltime != new_walltime) walltime = new_walltime;  // another thread may be reading it
    has_linear_priority = false;
  }

  // Every pass reads the members up to `allocation` of every job, so they are kept together.
  LinearPriority linear_priority;
  Instant submitted;
  JobState state;
  bool has_soft_walltime;
  bool has_owners_order;             // the job has a priority from qsub -p, or a rank that qorder can change
  bool has_running_limits;           // the policy has limits on running jobs
  bool has_own_rules = false;        // a flag or the server's rules bear on whether it starts, reserves or preempts
  bool has_detailed_record = false;  // `record` is more than a pause
  bool has_system_priority = false;
  bool is_paused = false;                  // the job accrues no eligible time
  bool has_linear_priority = false;        // `linear_priority` is up to date
  bool ends_on_time = false;               // the job is running, and `until` is the end of its walltime
  bool runs_undisturbed = false;           // the job is running, and time alone changes nothing in its record
  bool known_eligible = false;             // passed the EligibilityFilter, and will until its record changes
  bool beyond_soft_queue = false;          // over a soft limit on waiting jobs, in this pass
  Flags flags;                             // the job's own and those of its credentials
  std::uint32_t policy_number;             // policy->number
  Amount procs = 0;                        // of the allocation, or else of the shape
  const Shape* shape = nullptr;            // null unless the job is queued and its request could be parsed
  const Allocation* allocation = nullptr;  // what the job occupies in the timeline; null if nothing

  std::uint64_t made_in_pass = 0;
  const EffectivePolicy* policy;
  std::shared_ptr<const Job> job;
  const Access* access;
  Instant until;                                      // when the allocation's place in the timeline ends
  Window reservation_window{Instant{}, end_of_time};  // see NodeTable::reservation_window()
  RunPredictor::User* evidence = nullptr;             // null unless the configuration acts on predictions
  std::uint64_t predicted_at_revision = 0;            // of `evidence`
  JobTraits traits;                                   // set together with `evidence`
};

// Earlier placement results for one Shape. If a walltime fits, so does every shorter one, so most jobs that share a
// shape need no search. Each walltime is valid only while Timeline::gains() or changes() equals the next field.
struct ShapeFitCache {
  std::optional<Verdict> infeasible;  // why the shape cannot run even on an idle cluster
  Seconds too_long{};                 // the shortest walltime known not to fit now
  std::uint64_t too_long_at_gains = 0;
  Seconds short_enough{};  // the longest walltime known to fit now
  std::uint64_t short_enough_at_changes = 0;
  Seconds unreservable{};  // the shortest walltime for which no reservation could be found
  std::uint64_t unreservable_at_gains = 0;
};

// Results of one pass that hold for all jobs of one EffectivePolicy.
struct PolicyResults {
  std::uint64_t pass = 0;
  std::optional<double> priority;  // Priorities::credential_part_of()
  std::optional<ProcsAllowed> procs_allowed;
  std::uint64_t allowed_at_revision = 0;  // Usage::revision() when `procs_allowed` was worked out
  // The last limit that a job was found to break, with the level and the amount that it wants, and the verdict for
  // that.
  std::tuple<const Throttle*, LimitLevel, Amount> broken_limit;
  const Verdict* verdict = nullptr;
};

// It keeps a JobEntry for each job, the running jobs' place in the timeline, and (as a PlanningContext) every Shape,
// Access and EffectivePolicy seen so far. Each pass begins with refresh(), which compares the Snapshot's jobs with the
// entries by address, reads the records that have changed, and updates the timeline only for jobs that appeared,
// changed, overran or left.
//
// A cache is valid for one Config, one Inventory, one list of reservations and one list of queues.
class PassCache : public PlanningContext {
 public:
  PassCache(const Snapshot& cluster, const Config& config, const Inventory& inventory,
            std::shared_ptr<const Reservations> reservations, std::vector<Name> requested_resources)
      : PlanningContext{cluster, config, inventory, std::move(reservations), std::move(requested_resources)},
        config_{config} {}

  // Brings the entries, the timeline and the usage counters up to date. Returns false if the queues or the server's
  // rules have changed, a job requests an untracked resource, or the cache has grown too large. The cache is then
  // unusable, and the caller must build a new one.
  bool refresh(const Snapshot& cluster, const SchedulerState& state, Instant now);
  // Call after Inventory::update_node_states(), and before refresh(). Returns false if the cache is unusable.
  bool update_node_states();

  // What keeps the present entries alive, for a Plan.
  [[nodiscard]] std::shared_ptr<const void> entry_store() const { return store_; }
  // Empty at the beginning of each pass.
  PolicyResults& results_for(const JobEntry& entry) {
    auto& results = policy_results_[entry.policy_number];
    if (results.pass != passes_) results = {.pass = passes_};
    return results;
  }

  std::vector<JobEntry*> entries;        // by JobIndex
  std::vector<ShapeFitCache> fit_cache;  // by Shape::id

 private:
  // Owns entries, at addresses that never change. It only grows, and is replaced when most of its entries are unused.
  struct EntryStore {
    std::pmr::monotonic_buffer_resource memory;
    std::pmr::deque<JobEntry> entries{&memory};
  };
  // What refresh() reads of a job to tell whether its entry needs any work.
  struct Summary {
    std::uint16_t id_bits = 0;  // the low bits of JobKey::hash
    bool needs_update = true;   // in every pass
  };

  bool match_entries(const Snapshot::Jobs& jobs, const SchedulerState& state);
  bool add_entry(const std::shared_ptr<const Job>& job);
  void forget(JobEntry& entry);
  // The job's entry, after replacing it with a copy if a Plan may point to it.
  JobEntry& unshared(JobIndex job);
  void renew_store();
  void update_entries(const SchedulerState& state, Instant now);
  void read_record(JobIndex job, const JobKey& key, const SchedulerState& state);
  void update(JobIndex job, Instant now);
  void update_predictions(const RuntimeHistories& runtime_histories, Instant now);
  void occupy(JobIndex job, Instant now);
  void vacate(JobEntry& entry);
  [[nodiscard]] std::optional<Verdict> why_infeasible(const Shape& shape);
  [[nodiscard]] const UnappliedRule* rule_in_the_way(Shape shape);

  const Config& config_;
  std::uint64_t passes_ = 0;
  std::shared_ptr<EntryStore> store_ = std::make_shared<EntryStore>();
  std::vector<const Job*> jobs_;    // those of `entries`, close together for a quick comparison
  std::vector<Summary> summaries_;  // likewise
  // The previous pass's three lists, during match_entries().
  std::vector<JobEntry*> earlier_entries_;
  std::vector<const Job*> earlier_jobs_;
  std::vector<Summary> earlier_summaries_;
  // The time in which every job that has JobEntry::ends_on_time goes on doing so. It may be narrower than need be.
  Window all_on_time_;
  std::vector<PolicyResults> policy_results_;  // by EffectivePolicy::number
  std::optional<JobRecords::Revision> records_read_;
  RunPredictor predictor_;
};

}  // namespace lanai
