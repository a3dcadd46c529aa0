#include "api/reception.hpp"

#include <random>

#include "base/deadline_call.hpp"
#include "base/host.hpp"
#include "base/munge.hpp"
#include "base/text.hpp"
#include "explain/control_report.hpp"
#include "monitor/monitor.hpp"

namespace lanai {
namespace {

// By then the caller is about to give up, and a change must not be made after it has been told of a failure.
constexpr Seconds longest_in_line{20};

std::string random_realm() {
  std::random_device source;
  return fmt::format("{:08x}{:08x}{:08x}{:08x}", source(), source(), source(), source());
}

LoggedQuery logged(const Errand& errand, const ApiResponse& response, SteadyClock::duration took) {
  const auto tidy = [](std::string_view text) { return printable(text.substr(0, 500)); };
  const auto& request = errand.request;
  const auto [command, options] = cut(errand.command, " ");
  return {.at = to_epoch(wall_clock_now()),
          .user = tidy(request.user),
          .host = request.host.empty() ? "localhost" : request.host,
          .command = tidy(command.empty() ? request.path : command),
          .options = tidy(options),
          .script = tidy(errand.script),
          .request = tidy(request.method + " " + errand.target),
          .status = static_cast<std::int64_t>(response.status),
          .bytes = std::ssize(response.head) + (response.tail ? std::ssize(*response.tail) : 0),
          .seconds = std::chrono::duration<double>{std::chrono::round<std::chrono::microseconds>(took)}.count()};
}

}  // namespace

// In the order of Lane. Queries give way to the pass.
Reception::Reception(const Api& api)
    : api_{api},
      realm_{random_realm()},
      lanes_{{{4, 5}, {2, 10}, {4, 0}, {8, 0}, {3, 15}}},
      local_desk_{2, 0},
      remote_desk_{2, 0} {}

void Reception::receive(const std::shared_ptr<Errand>& errand) {
  if (errand->request.path == "/v1/realm" && errand->request.method == "GET") {
    errand->answer({.head = to_json(Realm{realm_})});
    return;
  }
  (errand->local ? local_desk_ : remote_desk_).post([this, errand] {
    try {
      admit(errand);
    } catch (const Rejection& rejection) {
      reply(*errand, failure(rejection.status, rejection.what()));
    } catch (const Timeout& error) {
      reply(*errand, failure(Http::unavailable, fmt::format("the caller cannot be identified: {}", error.what())));
    }
  });
}

void Reception::close() {
  local_desk_.close();
  remote_desk_.close();
  for (auto& lane : lanes_) lane.close();
}

void Reception::admit(const std::shared_ptr<Errand>& errand) {
  const auto config = api_.config();
  auto& request = errand->request;
  const auto local = errand->local;
  request.user = local ? user_name(*local) : remote_user(*errand, *config);
  const bool is_first_admin = listed_role(request.user, *config, api_.daemon_user()) == Role::admin1;
  request.from_admin_host = is_first_admin && is_admin_host(request.host, *config);
  const auto now = SteadyClock::now();
  if (is_administrator(request.user, *config, api_.daemon_user())) {
    // No query can have waited for longer than this head start.
    lane_of(*errand).post([this, errand] { reply(*errand, serve(*errand)); },
                          request.method == "GET" ? now - longest_in_line : now);
    return;
  }
  const auto turn = pacer_.turn_of(request.user.empty() ? "@" + request.host : request.user, config->request_rate, now);
  const auto most = config->monitor.most_queries;
  if (!turn) {
    reply(*errand, too_many(fmt::format("too many requests; MAXREQUESTRATE is {} a second", config->request_rate),
                            Pacer::longest_wait));
  } else if (*turn > now) {
    local_desk_.post([this, errand, most] { line_up(errand, most); }, *turn);
  } else {
    line_up(errand, most);
  }
}

void Reception::line_up(const std::shared_ptr<Errand>& errand, std::int64_t most_queries) {
  const std::int64_t weight = errand->request.method == "GET" ? 1 : 0;
  const auto in_hand = queries_ += weight;
  if (in_hand > most_queries && weight > 0 && most_queries > 0) {
    queries_ -= weight;
    reply(*errand, too_many(fmt::format("the scheduler is busy; MAXCONCURRENTQUERY is {}", most_queries)));
    return;
  }
  lane_of(*errand).post([this, errand, weight] {
    auto response = serve(*errand);
    queries_ -= weight;
    reply(*errand, std::move(response));
  });
}

Workers& Reception::lane_of(const Errand& errand) {
  return lanes_.at(static_cast<std::size_t>(Api::lane_of(errand.request)));
}

// Empty for an anonymous one.
std::string Reception::remote_user(const Errand& errand, const Config& config) const {
  if (errand.authorization.empty()) {
    if (config.remote.anonymous_queries.value) return "";
    throw Rejection{Http::unauthenticated, "a request over TCP needs a MUNGE credential"};
  }
  const auto [scheme, text] = cut(errand.authorization, " ");
  munge::Credential credential;
  try {
    if (!equal_ignoring_case(scheme, "Munge")) throw Error{"the scheme of the Authorization header must be Munge"};
    credential = call_before({SteadyClock::now() + longest_lookup},
                             [encoded = std::string{trim(text)}, socket = config.remote.munge_socket] {
                               return munge::decode(encoded, socket);
                             });
  } catch (const Timeout&) {
    throw Timeout{"munged does not answer"};
  } catch (const Error& error) {
    throw Rejection{Http::unauthenticated, "the MUNGE credential is refused: {}", error.what()};
  }
  if (credential.payload != munge::request_payload(realm_, errand.request.method, errand.target, errand.request.body))
    throw Rejection{Http::unauthenticated, "the MUNGE credential was made for another request"};
  return user_name(credential.user);
}

ApiResponse Reception::serve(const Errand& errand) const {
  const auto now = SteadyClock::now();
  return now > errand.request.arrived.value_or(now) + longest_in_line ? too_many("the scheduler has too many requests")
                                                                      : api_.handle(errand.request);
}

void Reception::reply(Errand& errand, ApiResponse response) const {
  if (auto* monitor = api_.monitor()) {
    const auto now = SteadyClock::now();
    const auto took = now - errand.request.arrived.value_or(now);
    auto& load = monitor->load();
    load.count(Count::requests, now);
    if (const auto kind = Api::count_of(errand.request)) load.count(*kind, now);
    if (response.status == Http::too_many) load.count(Count::refusals, now);
    load.time(Timing::response, took, now);
    if (monitor->query_log().is_running(now)) monitor->query_log().note(logged(errand, response, took));
  }
  errand.answer(std::move(response));
}

}  // namespace lanai
