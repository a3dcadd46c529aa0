// What is owed to the allocation manager, and when: charges for runs, and releases of funds that go unused.
#pragma once

#include "sched/accounting/accountant.hpp"

namespace lanai {

// When a job that has been denied funds is put to the allocation manager again.
Instant retry_of(const Denial& denial);

// For the funds that are set aside.
Bill bill_for(const Job& job, const Allocation& allocation, Seconds duration, const Config& config,
              const Inventory& inventory);

// Adds to `changes` as if they had been applied to `ledger` one by one. It must not outlive what it is made from.
class Billing {
 public:
  Billing(const Config& config, const Inventory& inventory, const SchedulerState& state, Instant now,
          StateUpdate& changes)
      : config_{config}, inventory_{inventory}, state_{state}, now_{now}, changes_{changes} {}

  // With the change that closes the run, so that it is charged once or not at all.
  void charge(const EndedRun& ended);
  // After a read of the earmark's manager has been settled. `job` is null if it is gone.
  void review(const std::string& id, const Lien& lien, const Job* job);

 private:
  [[nodiscard]] PendingTransaction charge_for(const EndedRun& ended) const;
  void post(PendingTransaction posting);
  void release(const std::string& id, const Lien& lien, std::optional<Lien> left = std::nullopt);

  const Config& config_;
  const Inventory& inventory_;
  const SchedulerState& state_;
  Instant now_;
  StateUpdate& changes_;
};

}  // namespace lanai
