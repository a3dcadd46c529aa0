// The loop's part that deals with the allocation manager (AMCFG, such as Gold). No pass waits for the allocation
// manager: when a pass chooses a job, this asks for a lien (funds set aside for the job) and takes the start out of the
// plan, and a later pass that finds the lien starts the job. It also sends the charges and releases that wait in
// Funds::outbox.
#pragma once

#include <set>

#include "daemon/loop/am_request_queue.hpp"
#include "daemon/loop/cluster_view.hpp"

namespace lanai {

class FundingManager {
 public:
  // The indexes of the resource managers that should be polled at once, because a job of theirs may now start or must
  // now be deferred.
  using ManagersToPoll = std::set<std::size_t>;

  FundingManager(LoopContext& context, ClusterView& cluster) : context_{context}, cluster_{cluster} { update_report(); }

  // The call to make now, if any. What the call may do is committed first, so that a crash cannot lose track of it.
  std::optional<AmCall> next(Moment now);
  ManagersToPoll complete(AmOutcome outcome, Moment now);
  [[nodiscard]] SteadyTime due() const;

  // After a poll of `manager` has been accounted for. Releases the liens that went unused. Asks again for liens for the
  // jobs that were denied one, once their retry is due, and for jobs that run without a lien, as after an outage, a
  // resumption or runjob.
  void review(std::size_t manager, std::span<const std::string> ended_jobs, const Inventory& inventory, Instant now);
  // Takes the starts and preemptions of jobs that have no lien yet out of the plan, and asks for their liens. Does
  // nothing while the allocation manager is down, if JFACTION=NONE lets jobs start then.
  void withhold_unfunded(Plan& plan, const Inventory& inventory, SteadyTime now);

  // To be called after the context's Config has been replaced.
  void update_report();
  [[nodiscard]] const AmReport& report() const { return report_; }

 private:
  [[nodiscard]] bool is_on() const { return context_.acts() && context_.config->allocation_manager.is_on(); }
  [[nodiscard]] bool starts_during_outage() const;

  // Outcomes of calls.
  void handle_fault(const ReserveFunds* failed, const std::string& fault, Moment now, ManagersToPoll& to_poll);
  void end_outage(ManagersToPoll& to_poll);
  void handle_lien(const ReserveFunds& request, AmOutcome outcome, Instant now, ManagersToPoll& to_poll);
  void deny_similar_requests(const ReserveFunds& refused, const Denial& denial, Instant now, StateUpdate& update);
  void handle_transaction(const SendTransaction& sent, const AmOutcome& outcome, SteadyTime now);
  void record_funding(const ReserveFunds& request, Name account, std::optional<Denial> denial, Instant now,
                      StateUpdate& update) const;
  [[nodiscard]] Denial last_denial(const ReserveFunds& request) const;

  // Requests for liens.
  void review_job(JobIndex index, const JobRecord& record, const Inventory& inventory, Instant now,
                  StateUpdate& update);
  // Returns whether the job must wait for the answer.
  bool request_lien(const Job& job, const Allocation& allocation, Seconds walltime, const Inventory& inventory);
  [[nodiscard]] ReserveFunds lien_request(const Job& job, const Allocation& allocation, Seconds duration,
                                          const Inventory& inventory) const;

  LoopContext& context_;
  ClusterView& cluster_;
  AmRequestQueue queue_;
  AmReport report_;
};

}  // namespace lanai
