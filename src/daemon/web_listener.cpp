#include "daemon/web_listener.hpp"

#include "base/os/socket.hpp"
#include "daemon/monitor/metrics/gauges.hpp"

namespace lanai {
namespace {

constexpr std::int64_t requests_a_second = 50;  // of one address
constexpr Seconds longest_for_a_page{10};

HttpLimits without_bodies(HttpLimits limits) {
  limits.body_bytes = 0;
  return limits;
}

}  // namespace

WebListener::WebListener(const WebConfig& config, const Monitor& monitor, Home home, HttpLimits limits)
    : monitor_{monitor},
      dashboard_{monitor, std::move(home)},
      server_{listen_tcp(config.address, config.port),
              [this](const auto& pending_request) { receive(pending_request); }, without_bodies(limits)} {}

WebListener::~WebListener() {
  scrapes_.close();
  pages_.close();
}

void WebListener::receive(const std::shared_ptr<PendingRequest>& pending_request) {
  const auto& request = pending_request->request;
  const auto turn = rate_limiter_.serve_time(request.host, requests_a_second, SteadyClock::now());
  if (!turn) {
    pending_request->answer(too_many("too many requests", RateLimiter::longest_wait));
    return;
  }
  (request.path == "/metrics" ? scrapes_ : pages_)
      .post(
          [this, pending_request, turn = *turn] {
            pending_request->answer(SteadyClock::now() > turn + longest_for_a_page
                                        ? too_many("the scheduler has too many requests")
                                        : serve(pending_request->request));
          },
          *turn);
}

ApiResponse WebListener::serve(const ApiRequest& request) const {
  return answer_or_failure([&]() -> ApiResponse {
    if (request.method != "GET" && request.method != "HEAD")
      throw Rejection{Http::wrong_method, "nothing can be changed here"};
    if (request.path != "/metrics") return dashboard_.handle(request);
    return {.head = metrics_page(monitor_.observe()), .type = "text/plain; version=0.0.4; charset=utf-8"};
  });
}

}  // namespace lanai
