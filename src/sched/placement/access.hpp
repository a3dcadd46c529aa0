// What credentials have to do with the choice of nodes.
#pragma once

#include <cstddef>
#include <optional>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "sched/policy/effective_policy.hpp"
#include "sched/policy/reservation_acl.hpp"
#include "sched/resources/node_table.hpp"

namespace lanai {

// Jobs that agree in all this share one.
struct Access {
  struct Entry {
    std::size_t reservation;  // its place in the NodeTable
    Admission terms;
    friend bool operator==(const Entry&, const Entry&) = default;
  };

  const Queue* queue = nullptr;                          // null unless it restricts nodes
  const Sourced<std::vector<Name>>* features = nullptr;  // of its class
  Flags flags;
  Name reservation;              // with Flag::in_reservation
  std::vector<Name> partitions;  // the default first
  Name user;                     // these three only where a node's rules ask
  Name group;
  Name queue_name;
  Name manager;
  std::vector<Entry> admitted;  // in order

  // Null if it is not admitted.
  [[nodiscard]] const Admission* to(std::size_t place) const {
    const auto entry = std::ranges::lower_bound(admitted, place, {}, &Entry::reservation);
    return entry != admitted.end() && entry->reservation == place ? &entry->terms : nullptr;
  }
  [[nodiscard]] std::size_t hash() const;
  friend bool operator==(const Access&, const Access&) = default;
};

class AccessCache {
 public:
  AccessCache(const NodeTable& machine, const Config& config);

  // The reference lives as long as the book.
  const Access& of(const EffectivePolicy& terms, const Request& request);

 private:
  // All that a reservation's list can tell jobs apart by.
  struct Key {
    std::size_t terms;
    std::ptrdiff_t sizes_exceeded;
    Name asks_for;
    bool preemptee;
    [[nodiscard]] std::size_t hash() const;
    friend bool operator==(const Key&, const Key&) = default;
  };

  const Access& work_out(const EffectivePolicy& terms, const Request& request);
  [[nodiscard]] std::vector<std::size_t> might_admit(const Credentials& credentials) const;

  const NodeTable& machine_;
  const Config& config_;
  std::vector<Amount> sizes_;  // that lists admit up to, in order
  bool looks_at_requests_ = false;
  bool by_user_;
  bool by_group_;
  bool by_class_;
  std::unordered_multimap<Credential, std::size_t, OwnHash> opened_by_;  // reservations, by their keys
  std::vector<std::size_t> keyless_;
  std::vector<const Access*> by_terms_;
  std::unordered_map<Key, const Access*, OwnHash> by_key_;
  std::unordered_set<Access, OwnHash> all_;
};

}  // namespace lanai
