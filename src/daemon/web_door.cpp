#include "daemon/web_door.hpp"

#include "base/socket.hpp"
#include "metrics/gauges.hpp"

namespace lanai {
namespace {

constexpr std::int64_t requests_a_second = 50;  // of one address
constexpr Seconds longest_for_a_page{10};

HttpLimits without_bodies(HttpLimits limits) {
  limits.body_bytes = 0;
  return limits;
}

}  // namespace

WebDoor::WebDoor(const WebConfig& config, const Monitor& monitor, Home home, HttpLimits limits)
    : monitor_{monitor},
      dashboard_{monitor, std::move(home)},
      server_{listen_tcp(config.address, config.port), [this](const auto& errand) { receive(errand); },
              without_bodies(limits)} {}

WebDoor::~WebDoor() {
  scrapes_.close();
  pages_.close();
}

void WebDoor::receive(const std::shared_ptr<Errand>& errand) {
  const auto& request = errand->request;
  const auto turn = pacer_.turn_of(request.host, requests_a_second, SteadyClock::now());
  if (!turn) {
    errand->answer(too_many("too many requests", Pacer::longest_wait));
    return;
  }
  (request.path == "/metrics" ? scrapes_ : pages_)
      .post(
          [this, errand, turn = *turn] {
            errand->answer(SteadyClock::now() > turn + longest_for_a_page
                               ? too_many("the scheduler has too many requests")
                               : serve(errand->request));
          },
          *turn);
}

ApiResponse WebDoor::serve(const ApiRequest& request) const {
  return answer_or_failure([&]() -> ApiResponse {
    if (request.method != "GET" && request.method != "HEAD")
      throw Rejection{Http::wrong_method, "nothing can be changed here"};
    if (request.path != "/metrics") return dashboard_.handle(request);
    return {.head = metrics_page(monitor_.observe()), .type = "text/plain; version=0.0.4; charset=utf-8"};
  });
}

}  // namespace lanai
