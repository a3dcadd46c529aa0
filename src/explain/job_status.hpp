// Sums up a job's state in the resource manager and the pass's verdict on it as one status, such as "idle" or
// "deferred". Also gives the job's nodes and start time. The reports, the metrics and the history all classify jobs
// through these functions.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "explain/view.hpp"

namespace lanai {

// Code compares these values, so their order matters. `reserved` waits with a reservation, `idle` waits for
// resources, for its turn or under a soft limit, and `blocked` is kept from starting by a policy such as a hard limit.
enum class JobStatus : std::uint8_t { running, starting, suspended, reserved, idle, blocked, deferred, held, finished };

JobStatus job_status_of(const View& view, JobIndex index);
// The status as the manual and the JSON reports spell it: "running", ...
std::string_view to_string(JobStatus status);
// The three lists that showq prints.
enum class List : std::uint8_t { active, idle, blocked };
// The list in which showq prints a job of this status, which must not be `finished`.
List list_of(JobStatus status);
// The job's nodes and start time: actual if it has started, planned if it is starting or has a reservation. The
// allocation is null if the job has no nodes.
std::pair<const Allocation*, std::optional<Instant>> placement_of(const View& view, JobIndex index);
// The partition that the allocation lies in. Empty if `allocation` is null.
Name partition_of(const View& view, const Allocation* allocation);
// Why the scheduler deferred or held the job, if it did.
std::optional<HoldReason> reason_of(const View& view, JobIndex index);
// The job's state in the resource manager, as Maui names it: Idle, Hold, Running, ...
std::string_view maui_state(const View& view, JobIndex index);

}  // namespace lanai
