// What a resource manager is like, and what it keeps besides jobs, nodes and queues.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>

#include "base/flag_set.hpp"
#include "model/intervention.hpp"
#include "model/reservation.hpp"
#include "model/server_rules.hpp"

namespace lanai {

// Every adapter can read, start and cancel.
enum class Capability : std::uint8_t {
  requeue,
  suspend,  // and resume
  checkpoint,
  comment,
  estimate,  // shows a job's owner when it is expected to start
  notify,    // says when there may be work
};
using Capabilities = FlagSet<Capability>;
// In that order.
inline constexpr std::array<std::string_view, 6> capability_words{"requeue", "suspend",  "checkpoint",
                                                                  "comment", "estimate", "notify"};

inline std::string_view to_string(Capability capability) {
  return capability_words.at(static_cast<std::size_t>(capability));
}

inline std::vector<std::string> names_of(Capabilities capabilities) {
  std::vector<std::string> names;
  for (std::size_t place = 0; place < capability_words.size(); ++place) {
    if (capabilities.has(static_cast<Capability>(place))) names.emplace_back(capability_words.at(place));
  }
  return names;
}

inline std::optional<Capability> capability_for(JobAction act) {
  switch (act) {
    case JobAction::requeue: return Capability::requeue;
    case JobAction::suspend:
    case JobAction::resume: return Capability::suspend;
    case JobAction::checkpoint: return Capability::checkpoint;
    case JobAction::cancel: break;
  }
  return std::nullopt;
}

// For explanations. A command is followed by the job or the queue, and is empty where there is none.
struct Dialect {
  std::string product = "PBS";
  std::string release_user = "qrls";
  std::string release_operator = "qrls -h o";
  std::string release_system = "qrls -h s";
  std::string start_queue = "qstart";
  bool has_qalter = true;
  bool dotted_tasks = false;  // its commands write 12[3] as 12.3

  friend bool operator==(const Dialect&, const Dialect&) = default;
};

// One that a manager's own command has made, for the jobs of one queue.
struct ManagersReservation {
  std::string id;
  Window window;
  Name queue;
  Resources task{{resource::procs, 1}};
  std::vector<Holding> nodes;
  Name owner;  // a user; may be empty

  static ManagersReservation of(const ReservationRecord& booking) {
    const auto rules = booking.rules.value_or(ReservationRules{});
    return {booking.key, booking.window, rules.access.at(0).credential.name,
            rules.task,  booking.held,   rules.owner.value_or(Credential{}).name};
  }
  [[nodiscard]] ReservationRecord booking(const Dialect& dialect) const {
    ReservationRules rules{.name = Name{id},
                           .origin = {Name{"made in " + dialect.product}},
                           .access = {{.credential = {CredentialKind::queue, queue}}},
                           .task = task};
    if (!owner.empty()) rules.owner = {CredentialKind::user, owner};
    return {id, window, rules, nodes};
  }
};

using Pool = std::map<Name, Sourced<Amount>>;

// Part of a pool that no listed job accounts for: a reservation has it, or a job that the manager does not list.
struct PoolUse {
  Name resource;
  Amount amount = 0;
  Window window{Instant{}, end_of_time};
  friend bool operator==(const PoolUse&, const PoolUse&) = default;
};

struct ManagerInfo {
  Name manager;  // its tag
  Dialect dialect;
  Pool pool;                               // what is counted for all its nodes together, such as licences
  ReservationRecords reservation_records;  // the reservations that its own commands have made
  ServerRules rules;
  std::vector<PoolUse> pool_uses;
  // The jobs that it has given to another scheduler, by short id, each with a clause that says why.
  std::map<std::string, std::string> foreign_jobs;

  void add_to_pool(Name resource, Amount amount) {
    pool[resource] = {amount, {Name{dialect.product + " counts them"}}};
  }
};

}  // namespace lanai
