// The limits on the parts of a request whose size a user chooses. See docs/reliability.md.
#pragma once

#include <string_view>

#include "model/job.hpp"

namespace lanai {

// For a reader, before it does work for each of `count` things. Throws Error: "it names more than 64 features".
void require_at_most(std::size_t most, std::size_t count, std::string_view things);

// For a job that has been read. Throws Error.
void require_within_limits(const Job& job);

}  // namespace lanai
