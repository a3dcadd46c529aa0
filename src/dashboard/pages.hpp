// The handlers under /data/. The table in dashboard.cpp says which are for everyone.
#pragma once

#include "dashboard/inquiry.hpp"

namespace lanai::dashboard {

// In live_pages.cpp.
ApiResponse site(const Inquiry& inquiry);
ApiResponse overview(const Inquiry& inquiry);
ApiResponse jobs(const Inquiry& inquiry);
ApiResponse job(const Inquiry& inquiry);
ApiResponse load(const Inquiry& inquiry);

// In node_pages.cpp.
ApiResponse nodes(const Inquiry& inquiry);
ApiResponse node(const Inquiry& inquiry);
ApiResponse timeline(const Inquiry& inquiry);

// In sheets.cpp.
ApiResponse events(const Inquiry& inquiry);
ApiResponse fairshare(const Inquiry& inquiry);
ApiResponse usage(const Inquiry& inquiry);
ApiResponse alerts(const Inquiry& inquiry);

// In paths.cpp.
ApiResponse paths(const Inquiry& inquiry);

}  // namespace lanai::dashboard
