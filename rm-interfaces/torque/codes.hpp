// The error codes of pbs_server that Lanai tells apart.
#pragma once

#include <cstdint>

namespace lanai::torque::code {

inline constexpr std::int64_t unknown_job = 15001;
inline constexpr std::int64_t unknown_attribute = 15002;
inline constexpr std::int64_t invalid_request = 15004;  // a stopped queue, an array's slot limit
inline constexpr std::int64_t not_permitted = 15007;
inline constexpr std::int64_t wrong_job_state = 15018;
inline constexpr std::int64_t node_unavailable = 15046;
inline constexpr std::int64_t unknown_node = 15064;  // also when a host before the last is full
inline constexpr std::int64_t no_nodes = 15066;

}  // namespace lanai::torque::code
