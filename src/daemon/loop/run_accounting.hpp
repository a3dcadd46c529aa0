// The loop's part that accounts for running jobs. After each poll it confirms or drops the starts that were sent,
// charges fairshare usage, and records each run that has ended exactly once: in the statistics, in the history, in the
// learnt run times and as a charge for the allocation manager (Funds::outbox). All of that is one commit.
#pragma once

#include <span>
#include <unordered_set>

#include "daemon/loop/loop_context.hpp"
#include "sched/accounting/accountant.hpp"

namespace lanai {

class RunAccounting {
 public:
  // Adds to the daily statistics files. If it throws Error, it is given the same lines again after the next poll.
  using AppendStatistics = std::function<void(std::span<const StatisticsLine>)>;

  struct Result {
    std::vector<std::string> ended;  // the full ids of the jobs whose runs have ended
    bool has_missing_jobs = false;   // running jobs that the poll lacks; another poll must show whether they have ended
  };

  // Usage has been charged up to `charged_until`, by an earlier daemon or by Maui. It is Instant{} if never.
  RunAccounting(LoopContext& context, Instant charged_until, AppendStatistics append);

  // To be called after the context's Config has been replaced.
  void reconfigure() { accountant_ = Accountant{*context_.config, Accountant::Purpose::statistics}; }

  // The first step after a poll of `manager`: follows jobs whose ids have changed, and notes in the jobs' records any
  // time for which the daemon was down. Returns false if the poll cannot be used, because the ids cannot be committed.
  // `before` is the cluster of the previous poll, or null.
  bool align_records(std::size_t manager, const Snapshot* before, const Snapshot& polled, Instant now);
  // The second step. `input` says what the poll itself tells of
  // ended runs. Returns nothing if the commit fails; the next poll then finds the same ends again.
  std::optional<Result> account(std::size_t manager, const Snapshot* before, const Snapshot& cluster,
                                AccountingInput input, Moment now);
  // The resource manager has answered that it starts the job.
  void note_accepted_start(const std::string& id) { accepted_starts_.insert(id); }
  // A call to the resource manager has failed, so runs may end without a poll showing it.
  void note_gap(std::size_t manager) { managers_[manager].is_up_to_date = false; }

  // Whether the resource manager's latest poll has been accounted for. A pass may act only then.
  [[nodiscard]] bool is_up_to_date(std::size_t manager) const { return managers_[manager].is_up_to_date; }
  // After a restart, note_gap() or a start in doubt: the time from which the next poll must read ended runs from the
  // resource manager's own accounting log. Nullopt if none can have been missed, or usage has never been charged.
  [[nodiscard]] std::optional<Instant> gap_start(std::size_t manager, Instant now) const;
  [[nodiscard]] const Inventory& inventory() const { return accountant_.inventory(); }
  // Why the statistics files cannot be written. Empty if they can.
  [[nodiscard]] const std::string& statistics_fault() const { return statistics_fault_; }

 private:
  struct Progress {
    Instant accounted_until;
    bool is_up_to_date = false;
    bool has_noted_downtime = false;
    SteadyTime reviewed_all_at;  // the jobs' records and runs
    // When the earliest start in doubt was sent: one that was never answered, of a job that the last poll lacks.
    std::optional<Instant> in_doubt_since;
  };

  void write_statistics();

  LoopContext& context_;
  AppendStatistics append_statistics_;
  Accountant accountant_;
  std::vector<Progress> managers_;  // in the Config's order
  Instant down_since_;  // when the last daemon, or Maui, stopped watching the jobs; Instant{} if none ever ran
  // When usage was last charged, less the clock jumps up to then, so that a later jump moves it too.
  std::optional<Instant> last_charged_;
  Seconds
      noted_clock_jumps_{};  // the part of StateCommitter::clock_jumps() that note_unwatched_starts() has been given
  // Since when this daemon has accounted for runs without a jump of the clock, and StateCommitter::clock_jumps() then.
  std::optional<std::pair<SteadyTime, Seconds>> clock_steady_since_;
  std::unordered_set<std::string> accepted_starts_;  // the full ids, until a poll has shown the outcome
  std::string statistics_fault_;
};

}  // namespace lanai
