#include "sched/policy/reservation_acl.hpp"

#include <algorithm>

namespace lanai {
namespace {

const Name everyone{"ALL"};

// The overlap is unknown until the job has a start time, so an overlap entry always matches, and sets a condition.
bool matches(const AccessEntry& entry, const AclSubject& subject) {
  switch (entry.test) {
    case AccessEntry::Test::credential:
      return subject.credentials.include(entry.credential) || entry.credential.name == everyone;
    case AccessEntry::Test::preemptee: return subject.preemptee;
    case AccessEntry::Test::procs: return subject.procs <= entry.most;
    case AccessEntry::Test::overlap: break;
  }
  return true;
}

// Required entries of the same kind are alternatives: a job has one user, so USERLIST=alice*,bob* must mean either.
bool is_met(const AccessEntry& required, const std::vector<AccessEntry>& access, const AclSubject& subject) {
  return std::ranges::any_of(access, [&](const AccessEntry& entry) {
    return entry.rule == required.rule && entry.test == required.test &&
           entry.credential.kind == required.credential.kind && matches(entry, subject);
  });
}

}  // namespace

std::optional<Admission> admission(const Reservation& reservation, const AclSubject& subject) {
  using enum AccessEntry::Rule;
  const auto& access = reservation.rules.access;
  if (reservation.rules.flags.has(ReservationFlag::by_name) && !reservation.answers_to(subject.named_reservation))
    return std::nullopt;
  Admission granted;
  std::optional<Seconds> by_ordinary;  // the most overlap that any ordinary entry allows
  bool has_ordinary = false;
  for (const auto& entry : access) {
    has_ordinary = has_ordinary || entry.rule == suffices;
    if (entry.rule == required && !is_met(entry, access, subject)) return std::nullopt;
    if (!matches(entry, subject)) continue;
    if (entry.rule == refuses) return std::nullopt;
    const auto overlap = entry.test == AccessEntry::Test::overlap ? Seconds{entry.most} : Admission{}.max_overlap;
    if (entry.rule == required) granted.max_overlap = std::min(granted.max_overlap, overlap);
    if (entry.rule == suffices) by_ordinary = std::max(by_ordinary.value_or(overlap), overlap);
    granted.affinity = entry.affinity;
  }
  if (access.empty() || (has_ordinary && !by_ordinary)) return std::nullopt;
  granted.max_overlap = std::min(granted.max_overlap, by_ordinary.value_or(granted.max_overlap));
  return granted;
}

std::optional<std::vector<Credential>> credentials_required_by(const Reservation& reservation) {
  std::vector<Credential> keys;
  for (const auto& entry : reservation.rules.access) {
    if (entry.rule == AccessEntry::Rule::refuses) continue;
    if (entry.test != AccessEntry::Test::credential || entry.credential.name == everyone) return std::nullopt;
    keys.push_back(entry.credential);
  }
  return keys.empty() ? std::nullopt : std::optional{std::move(keys)};
}

}  // namespace lanai
