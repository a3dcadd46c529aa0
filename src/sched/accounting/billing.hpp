// Billing: decides what to send to the allocation manager, the external service that holds accounts' funds. A lien sets
// funds aside before a job starts; a charge follows when the run ends, and a lien that goes unused is released. The
// transactions are queued in the SchedulerState, and the daemon sends them.
#pragma once

#include "sched/accounting/accountant.hpp"

namespace lanai {

// When to ask the allocation manager again about a job that was denied funds: after 5 s, doubling up to 5 minutes.
Instant retry_of(const Denial& denial);

// The Bill on which a lien is requested before the job starts.
Bill bill_for(const Job& job, const Allocation& allocation, Seconds duration, const Config& config,
              const Inventory& inventory);

// Appends to `changes`, as if each change had been applied to `state` in turn. It must not outlive its arguments.
class Billing {
 public:
  Billing(const Config& config, const Inventory& inventory, const SchedulerState& state, Instant now,
          StateUpdate& changes)
      : config_{config}, inventory_{inventory}, state_{state}, now_{now}, changes_{changes} {}

  // Queues the charge for a run, or only releases its lien if the run is free (see AmConfig::charges_removed_jobs).
  // Commit it with the update that closes the run, so that no run is charged twice.
  void charge(const EndedRun& ended);
  // Releases the job's lien, or advances its stage, to match the job's state. Call this after reconcile() has applied a
  // poll of the job's resource manager. `job` is null if the job is gone.
  void review(const std::string& id, const Lien& lien, const Job* job);

 private:
  [[nodiscard]] PendingTransaction charge_for(const EndedRun& ended) const;
  void enqueue(PendingTransaction transaction);
  void release(const std::string& id, const Lien& lien, std::optional<Lien> left = std::nullopt);

  const Config& config_;
  const Inventory& inventory_;
  const SchedulerState& state_;
  Instant now_;
  StateUpdate& changes_;
};

}  // namespace lanai
