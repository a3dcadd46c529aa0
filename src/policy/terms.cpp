#include "policy/terms.hpp"

#include <algorithm>

#include "base/hash.hpp"
#include "policy/qos.hpp"

namespace lanai {
namespace {

// A job that names no walltime gets the longest that it may have, so that no bound refuses it for one.
Seconds default_walltime(const Config& config, const Terms& terms) {
  for (const auto kind : {CredentialKind::qos, CredentialKind::queue}) {
    const auto who = credential_of(terms.credentials, kind);
    if (const auto* set = config.credentials.find(kind, who, &CredentialPolicy::default_walltime)) return set->value;
  }
  Seconds longest = config.max_walltime ? config.max_walltime->value : unlimited_walltime;
  for (const auto& [what, limit] : terms.bounds) {
    if (what == Quantity::walltime) longest = std::min(longest, Seconds{limit.value});
  }
  return longest;
}

bool admits(const StandingReservation& reservation, const Credentials& credentials) {
  return std::ranges::any_of(
      reservation.admits, [&](const auto& entry) { return credential_of(credentials, entry.first) == entry.second; });
}

}  // namespace

std::size_t TermsBook::CredentialsHash::operator()(const Credentials& credentials) const {
  std::size_t seed = 0;
  mix_hash(seed, credentials.user, credentials.group, credentials.account, credentials.queue, credentials.qos);
  return seed;
}

const Terms& TermsBook::of(const Credentials& credentials) {
  const auto [entry, is_new] = terms_.try_emplace(credentials);
  auto& terms = entry->second;
  if (!is_new) return terms;
  const auto access = qos_access(config_, credentials);
  terms.credentials = credentials;
  terms.credentials.qos = access.granted;
  terms.qos_denied = access.denied;
  terms.queue = find_queue(queues_, credentials.queue);
  terms.bounds = class_bounds(config_, terms.queue, terms.credentials);
  terms.throttles = usage_.throttles(config_, terms.queue, terms.credentials);
  terms.default_walltime = default_walltime(config_, terms);
  terms.access = &access_of(terms);
  return terms;
}

const Access& TermsBook::access_of(const Terms& terms) {
  Access access{.number = std::ssize(accesses_)};
  if (terms.queue != nullptr && !(terms.queue->features.empty() && terms.queue->hosts.empty()))
    access.queue = terms.queue;
  for (const auto& each : config_.standing_reservations) access.admitted.push_back(admits(each, terms.credentials));
  return accesses_.try_emplace({access.queue != nullptr ? access.queue->name : Name{}, access.admitted}, access)
      .first->second;
}

}  // namespace lanai
