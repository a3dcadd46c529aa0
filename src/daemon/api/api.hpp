// The routes under /v1/, apart from how requests arrive.
#pragma once

#include "daemon/api/exchange.hpp"
#include "daemon/monitor/metrics/load.hpp"

namespace lanai {

// Requests wait only for others of their own lane.
enum class RequestClass : std::uint8_t {
  quick,
  heavy,   // works through all jobs or nodes
  change,  // waits for the loop
  order,   // waits for the resource manager
  study,   // can take seconds
};

// Called from many threads at once.
class Api {
 public:
  Api(const StatusPublisher& publisher, ApiServices services) : publisher_{publisher}, services_{std::move(services)} {}

  [[nodiscard]] static RequestClass lane_of(const ApiRequest& request);
  // What perfmon counts it as, besides a request.
  [[nodiscard]] static std::optional<Count> count_of(const ApiRequest& request);
  [[nodiscard]] ApiResponse handle(const ApiRequest& request) const;
  [[nodiscard]] std::shared_ptr<const Config> config() const { return publisher_.get().config; }
  [[nodiscard]] const std::string& daemon_user() const { return services_.daemon_user; }
  [[nodiscard]] Monitor* monitor() const { return services_.monitor; }

 private:
  const StatusPublisher& publisher_;
  ApiServices services_;
  mutable ReportCache cache_;
};

}  // namespace lanai
