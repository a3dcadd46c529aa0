// The one word for where a job stands.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "explain/view.hpp"

namespace lanai {

enum class Standing : std::uint8_t { running, starting, suspended, reserved, idle, blocked, deferred, held, finished };

Standing standing_of(const View& view, JobIndex index);
// The documented word: "running", ...
std::string_view to_string(Standing standing);
// showq's three lists. Only for a job that has not finished.
enum class List : std::uint8_t { active, idle, blocked };
List list_of(Standing standing);
// Where and when the job runs, or is to.
std::pair<const Allocation*, std::optional<Instant>> placement_of(const View& view, JobIndex index);
// Empty for no nodes.
Name partition_of(const View& view, const Allocation* allocation);
// Why the scheduler deferred or held the job, if it did.
std::optional<Reason> reason_of(const View& view, JobIndex index);
// Maui's word for what the resource manager says: Idle, Hold, Running, ...
std::string_view maui_state(const View& view, JobIndex index);

}  // namespace lanai
