#include "policy/deferral.hpp"

namespace lanai {

bool is_deferred_for(const JobRecord& record, Reason reason, Instant now) {
  return record.deferral && record.deferral->reason == reason && now < record.deferral->until;
}

void defer(JobRecord& record, Reason reason, const DeferralConfig& config, Instant now, Counting counting,
           std::optional<Instant> until) {
  const auto length = config.time.value;
  if (length == Seconds{0}) {
    record.deferral.reset();
    return;
  }
  if (is_deferred_for(record, reason, now) && record.deferral && record.deferral->until <= now + length) return;
  const bool goes_on = record.deferral && record.deferral->reason == reason;
  record.deferral = Deferral{reason, goes_on ? record.deferral->since : now, until.value_or(now + length)};
  if (counting == Counting::blameless || (record.last_counted && now < *record.last_counted + length)) return;
  record.last_counted = now;
  if (++record.defer_count > config.count.value && config.count.value > 0) {
    record.batch_hold = Hold{now, {}, reason};
    record.deferral.reset();
  }
}

}  // namespace lanai
