// The handlers under /data/. The table in dashboard.cpp says which are for everyone.
#pragma once

#include "daemon/monitor/dashboard/page_request.hpp"

namespace lanai::dashboard {

// In live_pages.cpp.
ApiResponse site(const PageRequest& inquiry);
ApiResponse overview(const PageRequest& inquiry);
ApiResponse jobs(const PageRequest& inquiry);
ApiResponse job(const PageRequest& inquiry);
ApiResponse load(const PageRequest& inquiry);

// In node_pages.cpp.
ApiResponse nodes(const PageRequest& inquiry);
ApiResponse node(const PageRequest& inquiry);
ApiResponse timeline(const PageRequest& inquiry);

// In sheets.cpp.
ApiResponse events(const PageRequest& inquiry);
ApiResponse fairshare(const PageRequest& inquiry);
ApiResponse usage(const PageRequest& inquiry);
ApiResponse alerts(const PageRequest& inquiry);

// In paths.cpp.
ApiResponse paths(const PageRequest& inquiry);

}  // namespace lanai::dashboard
