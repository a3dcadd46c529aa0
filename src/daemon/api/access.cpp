#include "daemon/api/access.hpp"

#include <algorithm>

#include "base/contains.hpp"
#include "base/os/host.hpp"

namespace lanai {
namespace {

std::string_view lists_with_at_least(Role role) {
  if (role == Role::admin1) return "ADMIN1";
  return role == Role::admin2 ? "ADMIN1 or ADMIN2" : "ADMIN1, ADMIN2 or ADMIN3";
}

}  // namespace

Role listed_role(std::string_view user, const Config& config, std::string_view daemon_user) {
  if (user.empty()) return Role::anonymous;
  if (config.admins.front().empty() && (user == "root" || user == daemon_user)) return Role::admin1;
  const auto includes_caller = [&](const auto& names) { return contains(names, user) || contains(names, "ALL"); };
  const auto& [admin1, admin2, admin3] = config.admins;
  if (includes_caller(admin1)) return Role::admin1;
  if (includes_caller(admin2)) return Role::admin2;
  return includes_caller(admin3) ? Role::admin3 : Role::user;
}

bool is_administrator(std::string_view user, const Config& config, std::string_view daemon_user) {
  return listed_role(user, config, daemon_user) == Role::admin1 ||
         std::ranges::any_of(config.admins, [&](const auto& names) { return contains(names, user); });
}

bool is_admin_host(const std::string& address, const Config& config) {
  return std::ranges::any_of(config.admin_hosts, [&](const std::string& host) {
    return host == "ALL" || (address.empty() ? is_local_host(host) : has_address(host, address));
  });
}

Caller::Caller(const ApiRequest& request, const Config& config, std::string_view daemon_user)
    : user_{request.user},
      role_{listed_role(user_, config, daemon_user)},
      is_demoted_{role_ == Role::admin1 && !request.from_admin_host} {
  if (is_demoted_) role_ = Role::admin2;
}

bool Caller::owns(const Job& job) const {
  return role_ != Role::anonymous && (job.credentials.user.view() == user_ || job.submitter.view() == user_);
}

void Caller::require(Role least, std::string_view action) const {
  if (role_ >= least) return;
  if (role_ == Role::anonymous)
    throw Rejection{Http::unauthenticated, "a caller without a MUNGE credential is not authorized to {}", action};
  throw Rejection{Http::forbidden,
                  "user {} is not authorized to {}; that takes {}{}",
                  user_,
                  action,
                  lists_with_at_least(least),
                  is_demoted_ ? ", on one of the ADMINHOSTS" : ""};
}

}  // namespace lanai
