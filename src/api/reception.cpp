#include "api/reception.hpp"

#include <random>

#include "base/host.hpp"
#include "base/munge.hpp"
#include "base/text.hpp"
#include "explain/control_report.hpp"

namespace lanai {
namespace {

// By then the caller is about to give up, and a change must not be made after it has been told of a failure.
constexpr Seconds longest_in_line{20};

std::string random_realm() {
  std::random_device source;
  return fmt::format("{:08x}{:08x}{:08x}{:08x}", source(), source(), source(), source());
}

}  // namespace

// In the order of Lane. Queries give way to the pass.
Reception::Reception(const Api& api)
    : api_{api},
      realm_{random_realm()},
      lanes_{{{4, 5}, {2, 10}, {4, 0}, {8, 0}}},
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
      errand->answer(failure(rejection.status, rejection.what()));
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
  const auto turn = pacer_.turn_of(request.user.empty() ? "@" + request.host : request.user,
                                   is_first_admin ? 0 : config->request_rate, SteadyClock::now());
  if (!turn) throw Rejection{Http::too_many, "too many requests; MAXREQUESTRATE is {} a second", config->request_rate};
  lanes_.at(static_cast<std::size_t>(Api::lane_of(request))).post([this, errand] { serve(*errand); }, *turn);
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
    credential = munge::decode(std::string{trim(text)}, config.remote.munge_socket);
  } catch (const Error& error) {
    throw Rejection{Http::unauthenticated, "the MUNGE credential is refused: {}", error.what()};
  }
  if (credential.payload != munge::request_payload(realm_, errand.request.method, errand.target, errand.request.body))
    throw Rejection{Http::unauthenticated, "the MUNGE credential was made for another request"};
  return user_name(credential.user);
}

void Reception::serve(Errand& errand) const {
  const auto now = SteadyClock::now();
  errand.answer(now > errand.request.arrived.value_or(now) + longest_in_line
                    ? failure(Http::too_many, "the scheduler has too many requests")
                    : api_.handle(errand.request));
}

}  // namespace lanai
