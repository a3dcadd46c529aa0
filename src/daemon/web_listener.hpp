// Serves /metrics and the dashboard on the HTTPLISTEN address. Its callers are not identified, so it accepts no request
// that changes anything. Each address is limited to 50 requests a second.
#pragma once

#include "base/os/worker_pool.hpp"
#include "daemon/api/http_server.hpp"
#include "daemon/api/rate_limiter.hpp"
#include "daemon/monitor/dashboard/dashboard.hpp"

namespace lanai {

class WebListener {
 public:
  // Throws Error.
  WebListener(const WebConfig& config, const Monitor& monitor, Home home, HttpLimits limits);
  WebListener(const WebListener&) = delete;
  WebListener& operator=(const WebListener&) = delete;
  ~WebListener();

 private:
  void receive(const std::shared_ptr<PendingRequest>& pending_request);
  [[nodiscard]] ApiResponse serve(const ApiRequest& request) const;

  const Monitor& monitor_;
  dashboard::Dashboard dashboard_;
  RateLimiter rate_limiter_;
  // Prometheus's scrapes have their own thread, so that browsers cannot delay them. The numbers are the count of
  // threads and their niceness.
  WorkerPool scrapes_{1, 10};
  WorkerPool pages_{2, 15};
  HttpServer server_;
};

}  // namespace lanai
