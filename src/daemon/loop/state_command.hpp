// The commands that change only Lanai's own state, as values: sethold, setspri, setqos, setres, releaseres, schedctl
// and resetstats. The API builds a StateCommand, and Loop::execute commits the StateUpdate that evaluate() makes of it.
// Commands that need a call to the resource manager are in job_command.hpp.
#pragma once

#include <variant>

#include "base/error.hpp"
#include "explain/view.hpp"
#include "sched/policy/holds.hpp"
#include "sched/reservations/reservation_commands.hpp"

namespace lanai {

// Sets or releases holds.
struct ChangeHolds {
  HoldChange change;
  Snapshot::Jobs jobs;
};

struct SetPriority {
  SystemPriority priority;
  Snapshot::Jobs jobs;
};

struct SetQos {
  std::string qos;
  bool by_administrator = false;  // an owner may choose only DEFAULT or from the job's QLIST, before its start
  Snapshot::Jobs jobs;
};

struct CreateReservation {
  ReservationSpec spec;
};

// Releases all of the reservations, or none.
struct ReleaseReservations {
  std::vector<std::string> ids;
  bool by_administrator = false;  // anybody else may release only their own
};

struct StopScheduling {
  std::int64_t after_iterations = 0;  // if above 0, scheduling goes on, or resumes, for that many iterations first
};

struct ResumeScheduling {
  Seconds delay{};  // how long scheduling stays stopped first; ignored if it is not stopped
};

struct ResetStatistics {};

// Goes back to the holds, reservations and usage of a backup.
struct RestoreBackup {
  std::shared_ptr<const SchedulerState> saved;
};

// Changes nothing, but records something that was done outside the loop, such as a reload.
struct RecordOnly {
  std::string what;
};

// Who gave a command, for the audit record.
struct Issuer {
  std::string user;
  std::string host;  // empty for the daemon's own host
};

struct StateCommand {
  using Action = std::variant<ChangeHolds, SetPriority, SetQos, CreateReservation, ReleaseReservations, StopScheduling,
                              ResumeScheduling, ResetStatistics, RestoreBackup, RecordOnly>;

  Issuer issuer;
  Action action;
};

struct StateCommandResult {
  std::shared_ptr<const View> view_before;
  std::shared_ptr<const View> view;          // shows the change
  std::vector<std::string> already_started;  // ChangeHolds: the jobs that were held after their start had been sent
  std::string reservation;                   // CreateReservation: the new reservation's id
};

// The issuer lacks the right to a change. This can be known only from the state at the time of the command.
class NotAuthorized : public Error {
 public:
  using Error::Error;
};

// The change that the command makes, with its audit records. `view` is the latest. It is null before the first poll,
// when commands on QOS and reservations are refused. Throws NotAuthorized or Error.
StateUpdate evaluate(const StateCommand& command, const SchedulerState& state, const View* view, Instant now);

}  // namespace lanai
