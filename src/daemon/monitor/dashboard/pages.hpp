// The handlers of the dashboard's data requests: each answers /data/ITS_NAME with JSON, or a table with CSV on request.
// The route table in dashboard.cpp says which of them are public.
#pragma once

#include "daemon/monitor/dashboard/page_request.hpp"

namespace lanai::dashboard {

// In live_pages.cpp.
ApiResponse site(const PageRequest& request);
ApiResponse overview(const PageRequest& request);
ApiResponse jobs(const PageRequest& request);
ApiResponse job(const PageRequest& request);
ApiResponse load(const PageRequest& request);

// In node_pages.cpp.
ApiResponse nodes(const PageRequest& request);
ApiResponse node(const PageRequest& request);
ApiResponse timeline(const PageRequest& request);

// In table_pages.cpp.
ApiResponse events(const PageRequest& request);
ApiResponse fairshare(const PageRequest& request);
ApiResponse usage(const PageRequest& request);
ApiResponse alerts(const PageRequest& request);

// In paths.cpp.
ApiResponse paths(const PageRequest& request);

}  // namespace lanai::dashboard
