// Tells the site, through the log and NOTIFICATIONPROGRAM, of the jobs that a pass has deferred or given a batch hold.
#pragma once

#include "daemon/loop/loop_context.hpp"

namespace lanai {

// Jobs that are deferred until nodes return share one notice, because a server that has restarted shows all its nodes
// as down for a while.
void announce_deferrals(const View& view, const LoopContext& context);

}  // namespace lanai
