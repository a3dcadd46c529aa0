#include "model/usage_accounts.hpp"

namespace lanai {

void UsageAccounts::apply(const UsageChanges& changes) {
  until = changes.until;
  last_end = changes.last_end;
  for (const auto& [who, slice] : changes.slices) {
    auto& slices = usage[who];
    auto place = std::ranges::lower_bound(slices, slice.begin, {}, &UsageSlice::begin);
    if (place != slices.end() && place->begin == slice.begin) place = slices.erase(place);
    if (slice.amount != 0) slices.insert(place, slice);
    if (slices.empty()) usage.erase(who);
  }
  for (const auto& [id, run] : changes.runs) {
    if (run) {
      runs.insert_or_assign(id, *run);
    } else {
      runs.erase(id);
    }
  }
}

}  // namespace lanai
