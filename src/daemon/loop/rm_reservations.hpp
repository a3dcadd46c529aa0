// Decides whether a reservation that a user has asked of the resource manager (pbs_rsub) is confirmed, and on which
// nodes.
#pragma once

#include "explain/view.hpp"
#include "model/rm_request.hpp"

namespace lanai {

// `wanted` describes the reservation as a job with an earliest start and a walltime. The reservation takes precedence
// over waiting jobs, but not over running jobs or other reservations, and must keep its owner's limits in maui.cfg.
RmReply place_rm_reservation(const Job& wanted, const View& view);

}  // namespace lanai
