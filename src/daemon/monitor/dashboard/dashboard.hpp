// Dashboard answers the web dashboard's HTTP requests: its static files, and under /data/ the JSON or CSV that its
// pages show. It is read-only, and its visitors are anonymous.
#pragma once

#include "config/home.hpp"
#include "daemon/api/request.hpp"
#include "daemon/monitor/monitor.hpp"

namespace lanai::dashboard {

// Thread-safe.
class Dashboard {
 public:
  Dashboard(const Monitor& monitor, Home home) : monitor_{monitor}, home_{std::move(home)} {}

  // Throws Rejection, which carries an HTTP status, or Error.
  [[nodiscard]] ApiResponse handle(const ApiRequest& request) const;

 private:
  const Monitor& monitor_;
  Home home_;
};

}  // namespace lanai::dashboard
