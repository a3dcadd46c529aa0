// The rules that a running job can break, and what is then done to it.
#pragma once

#include <optional>

#include "model/scheduler_state.hpp"
#include "sched/policy/effective_policy.hpp"

namespace lanai {

// Keeps the clock of its suspensions, and forgets what is known of a run that is over.
void follow_run(const Job& job, RecordDraft& record, Instant now);

class Enforcer {
 public:
  Enforcer(const Snapshot& cluster, const Config& config, bool others_wait, Instant now)
      : cluster_{cluster}, config_{config}, others_wait_{others_wait}, now_{now} {}

  // Whether anything but its walltime can count against a job.
  [[nodiscard]] bool watches_all() const {
    return config_.enforcement.max_start_time || !config_.enforcement.use_limits.empty();
  }
  // For a job that holds nodes. Notes in its record since when something has been amiss.
  [[nodiscard]] std::optional<Intervention> examine(const Job& job, const EffectivePolicy& terms, Seconds walltime,
                                                    RecordDraft& record) const;

 private:
  [[nodiscard]] std::optional<Intervention> check_walltime(const Job& job, const EffectivePolicy& terms,
                                                           Seconds walltime, const JobRecord& record) const;
  [[nodiscard]] std::optional<Intervention> check_use(const Job& job, RecordDraft& record) const;
  [[nodiscard]] std::optional<Intervention> check_start(const Job& job, RecordDraft& record) const;
  [[nodiscard]] bool has_lasted(bool amiss, std::optional<Instant> JobRecord::* since, Seconds time,
                                RecordDraft& record) const;

  const Snapshot& cluster_;
  const Config& config_;
  bool others_wait_;
  Instant now_;
};

}  // namespace lanai
