// Enforcer: finds the running jobs that exceed their walltime, use more resources than they requested, or are stuck
// starting or on a dead node. It returns the action to take as an Intervention, which the pass adds to the Plan.
#pragma once

#include <optional>

#include "config/config.hpp"
#include "model/scheduler_state.hpp"
#include "sched/policy/effective_policy.hpp"

namespace lanai {

// Records when the job is suspended or resumed, and clears the record's per-run fields once the job holds no nodes.
void follow_run(const Job& job, RecordDraft& record, Instant now);

class Enforcer {
 public:
  // `others_wait` says whether any eligible job is waiting; some resource limits apply only then.
  Enforcer(const Snapshot& cluster, const Config& config, bool others_wait, Instant now)
      : cluster_{cluster}, config_{config}, others_wait_{others_wait}, now_{now} {}

  // Whether any rule besides walltime is configured. If not, a job within its walltime need not be examined.
  [[nodiscard]] bool watches_all() const {
    return config_.enforcement.max_start_time || !config_.enforcement.use_limits.empty();
  }
  // For a job that holds nodes; nullopt if nothing is to be done. Records when a violation began, for grace periods.
  [[nodiscard]] std::optional<Intervention> examine(const Job& job, const EffectivePolicy& policy, Seconds walltime,
                                                    RecordDraft& record) const;

 private:
  [[nodiscard]] std::optional<Intervention> check_walltime(const Job& job, const EffectivePolicy& policy,
                                                           Seconds walltime, const JobRecord& record) const;
  [[nodiscard]] std::optional<Intervention> check_use(const Job& job, RecordDraft& record) const;
  [[nodiscard]] std::optional<Intervention> check_start(const Job& job, RecordDraft& record) const;
  [[nodiscard]] bool has_lasted(bool violated, std::optional<Instant> JobRecord::* since, Seconds time,
                                RecordDraft& record) const;

  const Snapshot& cluster_;
  const Config& config_;
  bool others_wait_;
  Instant now_;
};

}  // namespace lanai
