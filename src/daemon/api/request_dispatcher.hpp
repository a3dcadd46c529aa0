// Finds out who calls, paces them, has each request answered in its lane, and counts it.
#pragma once

#include <array>
#include <atomic>

#include "base/os/worker_pool.hpp"
#include "daemon/api/api.hpp"
#include "daemon/api/http_server.hpp"
#include "daemon/api/rate_limiter.hpp"

namespace lanai {

class RequestDispatcher {
 public:
  explicit RequestDispatcher(const Api& api);
  RequestDispatcher(const RequestDispatcher&) = delete;
  RequestDispatcher& operator=(const RequestDispatcher&) = delete;
  ~RequestDispatcher() { close(); }

  // It does not wait.
  void receive(const std::shared_ptr<PendingRequest>& pending_request);
  // Drops the errands that have not begun, and all later ones. Waits for the others.
  void close();

 private:
  void admit(const std::shared_ptr<PendingRequest>& pending_request);
  [[nodiscard]] std::string remote_user(const PendingRequest& pending_request, const Config& config) const;
  void line_up(const std::shared_ptr<PendingRequest>& pending_request, std::int64_t most_queries);
  [[nodiscard]] WorkerPool& lane_of(const PendingRequest& pending_request);
  [[nodiscard]] ApiResponse serve(const PendingRequest& pending_request) const;
  void reply(PendingRequest& pending_request, ApiResponse response) const;

  const Api& api_;
  std::string realm_;
  RateLimiter rate_limiter_;
  std::atomic<std::int64_t> queries_ = 0;  // of ordinary users, in a lane or being answered
  std::array<WorkerPool, 5> lanes_;
  // Apart, so that a munged that hangs holds up nobody on this host.
  WorkerPool local_desk_;
  WorkerPool remote_desk_;
};

}  // namespace lanai
