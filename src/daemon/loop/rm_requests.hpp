// Judges what a resource manager's own commands ask for.
#pragma once

#include "explain/view.hpp"
#include "model/rm_request.hpp"

namespace lanai {

// It goes before the jobs that wait, but gives way to those that run and to every other reservation.
RmReply rule_on_reservation(const Job& wanted, const View& view);

// Whether the job is suspended, not by the scheduler, and has room to go on.
bool may_resume(const std::string& id, const View& view, const SchedulerState& state);

}  // namespace lanai
