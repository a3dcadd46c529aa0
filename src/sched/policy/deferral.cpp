#include "sched/policy/deferral.hpp"
#include "config/config.hpp"

namespace lanai {

bool is_deferred_for(const JobRecord& record, HoldReason reason, Instant now) {
  return record.deferral && record.deferral->reason == reason && now < record.deferral->until;
}

void defer(RecordDraft& draft, HoldReason reason, const DeferralConfig& config, Instant now, Counting counting,
           std::optional<Instant> until) {
  const auto length = config.time.value;
  if (length == Seconds{0}) {
    end_deferral(draft);
    return;
  }
  if (const auto& present = draft->deferral;
      is_deferred_for(*draft, reason, now) && present && present->until <= now + length)
    return;
  auto& record = draft.edit();
  const bool goes_on = record.deferral && record.deferral->reason == reason;
  record.deferral = Deferral{reason, goes_on ? record.deferral->since : now, until.value_or(now + length)};
  if (counting == Counting::exempt || (record.last_counted && now < *record.last_counted + length)) return;
  record.last_counted = now;
  if (++record.defer_count > config.count.value && config.count.value > 0) {
    record.batch_hold = Hold{now, {}, reason};
    record.deferral.reset();
  }
}

}  // namespace lanai
