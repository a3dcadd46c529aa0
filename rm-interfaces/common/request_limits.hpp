// The limits on the parts of a request whose size a user chooses. See docs/reliability.md.
#pragma once

#include <string_view>

#include "model/job.hpp"
#include "model/snapshot.hpp"

namespace lanai {

// For a reader, before it does work for each of `count` things. Throws Error: "it names more than 64 features".
void require_at_most(std::size_t most, std::size_t count, std::string_view things);

// For a job that has been read. Throws Error.
void require_within_limits(const Job& job);
// Once the nodes are known: a part that names no node of theirs asks for a feature, and so counts as differently
// shaped. Makes the jobs unreadable that then have too many such parts.
void hold_jobs_with_too_many_parts(Snapshot::Jobs& jobs, const NodeList& nodes);

}  // namespace lanai
