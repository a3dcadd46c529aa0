// Deferral: a job is set aside, and after too many times an administrator must look at it.
#pragma once

#include <optional>

#include "config/config.hpp"
#include "model/scheduler_state.hpp"

namespace lanai {

enum class Counting : std::uint8_t { counts, blameless };

// Begins a deferral, or goes on with one. The count rises at most once in a DEFERTIME, and past DEFERCOUNT the
// deferral becomes a batch hold. `until` is by default a DEFERTIME from now. Does nothing while deferral is off.
void defer(RecordDraft& draft, Reason reason, const DeferralConfig& config, Instant now,
           Counting counting = Counting::counts, std::optional<Instant> until = std::nullopt);

inline void end_deferral(RecordDraft& record) {
  if (record->deferral) record.edit().deferral.reset();
}

// Whether the job is deferred for this reason, and the time is not yet up.
bool is_deferred_for(const JobRecord& record, Reason reason, Instant now);

}  // namespace lanai
