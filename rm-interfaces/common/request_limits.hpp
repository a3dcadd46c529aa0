// Enforces the size limits on a job's request (the max_* constants of model/request.hpp; see docs/reliability.md), so
// that no single job can make a pass slow. Adapters call these functions while they read jobs. A "part" is one
// TaskGroup, such as each side of the + in nodes=2:ppn=4+1:ppn=8.
#pragma once

#include <string_view>

#include "model/job.hpp"
#include "model/snapshot.hpp"

namespace lanai {

// Throws Error if `count` exceeds `limit`, worded with `things`: "it names more than 64 features". Call it before doing
// work for each element of a list.
void require_at_most(std::size_t limit, std::size_t count, std::string_view things);

// Checks a fully read job against every limit. Throws Error.
void require_within_limits(const Job& job);
// Checks max_unlike_parts_per_job again once the nodes are known. That limit applies to each named host separately, but
// a name that matches no node is a feature, and its part then counts among those that name no host. Marks each waiting
// job over the limit as unreadable, so it is held.
void hold_jobs_with_too_many_parts(Snapshot::Jobs& jobs, const NodeList& nodes);

}  // namespace lanai
