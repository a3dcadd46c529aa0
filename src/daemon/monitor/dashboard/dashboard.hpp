// The dashboard: its pages' files, and under /data/ what they show. It changes nothing, and knows nobody's name.
#pragma once

#include "config/home.hpp"
#include "daemon/api/request.hpp"
#include "daemon/monitor/monitor.hpp"

namespace lanai::dashboard {

// Called from many threads at once.
class Dashboard {
 public:
  Dashboard(const Monitor& monitor, Home home) : monitor_{monitor}, home_{std::move(home)} {}

  // Throws Rejection or Error.
  [[nodiscard]] ApiResponse handle(const ApiRequest& request) const;

 private:
  const Monitor& monitor_;
  Home home_;
};

}  // namespace lanai::dashboard
