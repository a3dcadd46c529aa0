#include "sched/placement/access.hpp"

#include <algorithm>

#include "base/contains.hpp"
#include "sched/policy/grants.hpp"

namespace lanai {
namespace {

std::vector<Name> partitions_of(const EffectivePolicy& terms, const Inventory& inventory, const Config& config) {
  const auto allowed = allowed_partitions(config, terms.credentials);
  auto partitions = inventory.partitions();
  std::erase_if(partitions, [&](Name name) { return !allowed.all && !contains(allowed.names, name); });
  std::ranges::stable_partition(partitions, [&](Name name) { return name == allowed.preferred; });
  return partitions;
}

}  // namespace

std::size_t Access::hash() const {
  std::size_t seed = 0;
  mix_hash(seed, queue, features, flags.bits, user, group, queue_name, partitions.size());
  for (const auto& entry : admitted) mix_hash(seed, entry.reservation);
  return seed;
}

std::size_t AccessCache::Key::hash() const {
  std::size_t seed = 0;
  mix_hash(seed, terms, sizes_exceeded, asks_for);
  return seed;
}

AccessCache::AccessCache(const NodeTable& machine, const Config& config)
    : machine_{machine},
      config_{config},
      by_user_{config.nodes.access.value == NodeAccess::single_user ||
               machine.inventory().has_node_limit(NodeLimit::Of::each_user)},
      by_group_{machine.inventory().has_node_limit(NodeLimit::Of::each_group)},
      by_class_{machine.inventory().has_node_limit(NodeLimit::Of::one_class)} {
  for (const auto& reservation : machine.reservations()) {
    looks_at_requests_ = looks_at_requests_ || reservation.rules.flags.has(ReservationFlag::by_name);
    for (const auto& entry : reservation.rules.access) {
      if (entry.test == AccessEntry::Test::procs) sizes_.push_back(entry.most);
      looks_at_requests_ = looks_at_requests_ || !sizes_.empty() || entry.test == AccessEntry::Test::preemptee;
    }
  }
  std::ranges::sort(sizes_);
  for (std::size_t place = 0; place < machine.reservations().size(); ++place) {
    if (const auto keys = keys_to(machine.reservations()[place])) {
      for (const auto key : *keys) opened_by_.emplace(key, place);
    } else {
      keyless_.push_back(place);
    }
  }
}

std::vector<std::size_t> AccessCache::might_admit(const Credentials& credentials) const {
  auto places = keyless_;
  for (const auto kind : credential_kinds) {
    for (auto [entry, end] = opened_by_.equal_range(credentials[kind]); entry != end; ++entry)
      places.push_back(entry->second);
  }
  std::ranges::sort(places);
  places.erase(std::ranges::unique(places).begin(), places.end());
  return places;
}

const Access& AccessCache::of(const EffectivePolicy& terms, const Request& request) {
  if (terms.number >= by_terms_.size()) by_terms_.resize(terms.number + 1);
  auto& known = looks_at_requests_
                    ? by_key_[{terms.number, std::ranges::lower_bound(sizes_, request.procs()) - sizes_.begin(),
                               request.reservation, request.flags.has(Flag::preemptee)}]
                    : by_terms_[terms.number];
  if (known == nullptr) known = &work_out(terms, request);
  return *known;
}

const Access& AccessCache::work_out(const EffectivePolicy& terms, const Request& request) {
  const auto& credentials = terms.credentials;
  Access access{.features = config_.credentials.find(credentials[CredentialKind::queue], &CredentialPolicy::features),
                .flags = terms.flags,
                .partitions = partitions_of(terms, machine_.inventory(), config_),
                .user = by_user_ ? credentials.user : Name{},
                .group = by_group_ ? credentials.group : Name{},
                .queue_name = by_class_ ? credentials.queue : Name{},
                .manager = credentials.manager};
  access.flags.keep_only({Flag::dedicated, Flag::in_reservation, Flag::span, Flag::ignore_hosts});
  if (terms.queue != nullptr && !(terms.queue->features.empty() && terms.queue->hosts.empty()))
    access.queue = terms.queue;
  for (const auto kind : credential_kinds) {
    const auto* named = access.flags.has(Flag::in_reservation)
                            ? config_.credentials.find(credentials[kind], &CredentialPolicy::reservation)
                            : nullptr;
    if (named != nullptr) access.reservation = named->value;
  }
  auto flags = terms.flags;
  if (request.flags.has(Flag::preemptee)) flags.add(Flag::preemptee);
  const AclSubject visitor{credentials, request.procs(),
                           flags.has(Flag::preemptee) && !escapes_preemption(config_, credentials, flags),
                           access.reservation.empty() ? request.reservation : access.reservation};
  for (const auto place : might_admit(credentials)) {
    if (const auto granted = admission(machine_.reservations()[place], visitor))
      access.admitted.push_back({place, *granted});
  }
  return *all_.insert(std::move(access)).first;
}

}  // namespace lanai
