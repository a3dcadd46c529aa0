// Whether a waiting job may be scheduled at all, and the deferrals and batch holds that follow if not.
#pragma once

#include <cstdint>
#include <optional>

#include "model/scheduler_state.hpp"
#include "sched/policy/deferral.hpp"
#include "sched/policy/effective_policy.hpp"

namespace lanai {

struct EligibilityInput {
  const Job& job;
  const EffectivePolicy& terms;
  Demand demand;
  std::int64_t priority;
  const Verdict* misfit;  // why the cluster could never run it, or null
};

class EligibilityFilter {
 public:
  EligibilityFilter(const Snapshot& cluster, const Config& config, const EffectivePolicies& book, Instant now);

  // What keeps the job from being scheduled, if anything. Brings its record up to date.
  [[nodiscard]] std::optional<Verdict> examine(const EligibilityInput& applicant, RecordDraft& record) const;
  // For a job in which examine() found and changed nothing: whether time and other jobs have no say in that.
  [[nodiscard]] bool is_lasting(const EligibilityInput& applicant, const JobRecord& record) const {
    return applicant.job.dependencies.empty() && applicant.terms.blockers.empty() && applicant.terms.caps.empty() &&
           record.failures.count == 0 && !record.funding->denial && !config_.priority.reject_negative.value;
  }
  // For a job that has been given more processors or time than it was examined for.
  [[nodiscard]] std::optional<Verdict> check_placed(const EligibilityInput& applicant, const JobRecord& record) const;

 private:
  // Few passes need these.
  struct Surroundings {
    Amount procs_in_service = 0;
    Instant last_arrival;
    Instant last_start;
  };
  [[nodiscard]] const Surroundings& surroundings() const;

  [[nodiscard]] std::optional<Verdict> check_admission(const EligibilityInput& applicant, RecordDraft& record) const;
  [[nodiscard]] std::optional<Verdict> check_unapplied_rules(const EligibilityInput& applicant) const;
  [[nodiscard]] Verdict cause_of_hold(const EligibilityInput& applicant, const JobRecord& record) const;
  [[nodiscard]] std::optional<Verdict> check_deferrals(const EligibilityInput& applicant, RecordDraft& record) const;
  [[nodiscard]] std::optional<Verdict> check_qos(const EligibilityInput& applicant, RecordDraft& record) const;
  [[nodiscard]] std::optional<Verdict> check_size(const EligibilityInput& applicant, RecordDraft& record) const;
  [[nodiscard]] std::optional<Verdict> check_failures(RecordDraft& record) const;
  [[nodiscard]] std::optional<Verdict> check_funds(RecordDraft& record) const;
  [[nodiscard]] std::optional<Verdict> check_dependencies(const Job& job) const;
  [[nodiscard]] std::optional<Verdict> check_caps(const EligibilityInput& applicant) const;
  void defer_unless_just_released(RecordDraft& record, Reason reason, Counting counting) const;

  const Snapshot& cluster_;
  const Config& config_;
  const Usage& usage_;
  const Shares& shares_;
  Instant now_;
  mutable std::optional<Surroundings> surroundings_;
};

}  // namespace lanai
