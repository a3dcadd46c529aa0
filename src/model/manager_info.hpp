// What an adapter reports about its resource manager besides jobs, nodes and queues: the operations that it supports,
// the names of its commands, its cluster-wide resources, and its own reservations and rules.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>

#include "base/flag_set.hpp"
#include "base/record.hpp"
#include "model/intervention.hpp"
#include "model/power.hpp"
#include "model/reservation.hpp"
#include "model/server_rules.hpp"

namespace lanai {

// The optional operations. Every adapter can poll, start jobs and cancel them.
enum class Capability : std::uint8_t {
  requeue,
  suspend,  // and resume
  checkpoint,
  comment,   // sets a job's comment
  estimate,  // shows a job's owner when it is expected to start
  notify,    // tells the scheduler when there may be new work
  accrue,    // is told which jobs accrue eligible time
};
LANAI_ENUM(Capability, requeue, suspend, checkpoint, comment, estimate, notify, accrue)
using Capabilities = FlagSet<Capability>;

inline std::string_view to_string(Capability capability) { return enum_word(capability); }
inline std::vector<std::string> names_of(Capabilities capabilities) { return flag_words(capabilities); }

// The capability that an action needs, or nullopt if every adapter can do it.
inline std::optional<Capability> capability_for(JobAction action) {
  switch (action) {
    case JobAction::requeue: return Capability::requeue;
    case JobAction::suspend:
    case JobAction::resume: return Capability::suspend;
    case JobAction::checkpoint: return Capability::checkpoint;
    case JobAction::cancel: break;
  }
  return std::nullopt;
}

// The resource manager's name and commands, for explanations that tell a user what to type. A command is followed by
// the job or the queue, and is empty if the resource manager has no such command.
struct Dialect {
  std::string product = "PBS";
  std::string release_user = "qrls";
  std::string release_operator = "qrls -h o";
  std::string release_system = "qrls -h s";
  std::string start_queue = "qstart";
  bool has_qalter = true;     // users can change a waiting job with qalter
  bool dotted_tasks = false;  // its commands write 12[3] as 12.3

  LANAI_FIELDS(product, release_user, release_operator, release_system, start_queue, has_qalter, dotted_tasks)

  friend bool operator==(const Dialect&, const Dialect&) = default;
};

// A reservation made with the resource manager's own command, such as pbs_rsub, for the jobs of one queue. Adapters
// report it as a ReservationRecord; of() and to_record() convert between the two.
struct RmReservation {
  std::string id;
  Window window;
  Name queue;
  Resources task{{resource::procs, 1}};  // what each task in `nodes` reserves
  std::vector<ReservedNode> nodes;
  Name owner;  // a user; may be empty

  static RmReservation of(const ReservationRecord& record) {
    const auto rules = record.rules.value_or(ReservationRules{});
    return {record.key, record.window, rules.access.at(0).credential.name,
            rules.task, record.held,   rules.owner.value_or(Credential{}).name};
  }
  [[nodiscard]] ReservationRecord to_record(const Dialect& dialect) const {
    ReservationRules rules{.name = Name{id},
                           .origin = {Name{"made in " + dialect.product}},
                           .access = {{.credential = {CredentialKind::queue, queue}}},
                           .task = task};
    if (!owner.empty()) rules.owner = {CredentialKind::user, owner};
    return {id, window, rules, nodes};
  }
};

// Resources that are counted for the whole cluster, such as licences: the total of each, by name.
using Pool = std::map<Name, Sourced<Amount>>;

// Part of a Pool that no listed job accounts for: a reservation holds it, or a job that the resource manager does not
// list.
struct PoolUse {
  Name resource;
  Amount amount = 0;
  Window window{Instant{}, end_of_time};

  bool is_of_job = false;  // of a running job that the poll does not list

  LANAI_FIELDS(resource, amount, window, is_of_job)

  friend bool operator==(const PoolUse&, const PoolUse&) = default;
};

// What is known of a resource that a site's program counts (LICENSECFG). Its capacity is in a Pool, and `outside` is a
// PoolUse.
struct LicenceStatus {
  Name resource;
  std::string source;              // the name of the LICENSECFG line
  std::optional<Instant> counted;  // when the last good count began
  std::string fault;               // why the count cannot be used; empty if it can
  std::optional<Amount> issued;    // nullopt if the program reports only how many are free
  Amount outside = 0;              // in use, but not by a job of the cluster

  LANAI_FIELDS(resource, source, counted, fault, issued, outside)
};

// An attribute of a PBS server or queue, as qmgr writes it: NAME.RESOURCE = VALUE.
struct QmgrSetting {
  std::string name;
  std::string resource;  // empty for a plain attribute
  std::string value;

  LANAI_FIELDS(name, resource, value)

  friend bool operator==(const QmgrSetting&, const QmgrSetting&) = default;
};

// The attributes by which the server, or one of its queues, accepts a new job, routes it and fills in its defaults.
// Only `showstart -l` needs them, because the server has already applied them to every job that it lists.
struct AdmissionRules {
  // The two apply the same attributes differently.
  enum class Server : std::uint8_t { torque, openpbs };

  Server server = Server::torque;
  Name queue;  // empty for the server's own rules
  std::vector<QmgrSetting> settings;

  LANAI_FIELDS(server, queue, settings)
};
LANAI_ENUM(AdmissionRules::Server, torque, openpbs)

struct ManagerInfo {
  Name manager;  // the resource manager's tag; see ManagerConfig::tag
  Dialect dialect;
  Pool pool;
  ReservationRecords reservation_records;  // the reservations that its own commands have made
  ServerRules rules;
  std::vector<PoolUse> pool_uses;
  // The jobs that belong to another scheduler, by short id, each with a clause that says why.
  std::map<std::string, std::string> foreign_jobs;
  std::vector<AdmissionRules> admission;
  // No adapter sets these two. The daemon adds them to the first ManagerInfo, for the whole cluster.
  std::vector<LicenceStatus> licences;
  std::vector<UnpoweredNode> unpowered;  // sorted by node

  LANAI_FIELDS(manager, dialect, pool, LANAI_AS(reservation_records, "bookings"), rules, pool_uses, foreign_jobs,
               admission, licences, unpowered)

  void add_to_pool(Name resource, Amount amount) {
    pool[resource] = {amount, {Name{dialect.product + " counts them"}}};
  }
};

}  // namespace lanai
