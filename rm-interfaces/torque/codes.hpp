// The error codes in replies from TORQUE's pbs_server that the adapter handles specially.
#pragma once

#include <cstdint>

namespace lanai::torque::code {

inline constexpr std::int64_t unknown_job = 15001;
inline constexpr std::int64_t unknown_attribute = 15002;
inline constexpr std::int64_t invalid_request = 15004;  // e.g. the queue is stopped, or the array is at its slot limit
inline constexpr std::int64_t not_permitted = 15007;
inline constexpr std::int64_t wrong_job_state = 15018;
inline constexpr std::int64_t node_unavailable = 15046;
// Also returned when any host but the last in a run request is full.
inline constexpr std::int64_t unknown_node = 15064;
inline constexpr std::int64_t no_nodes = 15066;  // the server has no nodes defined

}  // namespace lanai::torque::code
