// What a user has asked to be done to one job at once: by runjob, canceljob or mjobctl.
#pragma once

#include <functional>
#include <variant>

#include "daemon/loop/rm_call.hpp"
#include "explain/view.hpp"

namespace lanai {

struct ManualStart {
  std::vector<Name> hosts;  // empty for any
  Name partition;
  bool ignores_policies = false;
  bool ignores_reservations = false;
};

struct JobCommandResult {
  std::string error;  // empty if it was carried out
  Allocation allocation;
  bool has_expired = false;  // see order_lifetime
};

struct JobCommand {
  std::shared_ptr<const Job> job;
  std::variant<JobAction, ManualStart> wish;
  AuditRecord audit_record;  // who gave it; the rest is filled in when it is sent
  SteadyTime given;
  std::function<void(JobCommandResult)> done;  // is called once

  [[nodiscard]] bool is(JobAction act) const {
    return std::holds_alternative<JobAction>(wish) && std::get<JobAction>(wish) == act;
  }
  [[nodiscard]] bool is_cancellation() const { return is(JobAction::cancel); }
  // The server checks neither holds nor room, so these need a read and a pass that are later than the order.
  [[nodiscard]] bool takes_room() const { return std::holds_alternative<ManualStart>(wish) || is(JobAction::resume); }
};

// An order is given up if it cannot be sent within this time, so that its command can say what became of it.
inline constexpr Seconds order_lifetime{15};

struct PreparedJobCommand {
  RmCall call;
  StateUpdate changes;  // to be stored before it is sent
};

// Throws Error, saying why, if it cannot be carried out.
PreparedJobCommand prepare(const JobCommand& order, const View& view, const SchedulerState& state, Instant now);

}  // namespace lanai
