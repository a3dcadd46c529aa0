// The files of web/, which the assembler builds into the daemon.
#pragma once

#include "daemon/api/request.hpp"

namespace lanai::dashboard {

// Nothing for a path that is no file's.
std::optional<ApiResponse> find_asset(std::string_view path);

}  // namespace lanai::dashboard
