#include "daemon/api/access.hpp"

#include <algorithm>
#include <array>

#include "base/contains.hpp"
#include "base/os/host.hpp"

namespace lanai {

Role listed_role(std::string_view user, const Config& config, std::string_view daemon_user) {
  if (user.empty()) return Role::anonymous;
  if (config.admins.front().empty() && (user == "root" || user == daemon_user)) return Role::admin1;
  const auto includes_caller = [&](const auto& names) { return contains(names, user) || contains(names, "ALL"); };
  const auto place = std::ranges::find_if(config.admins, includes_caller) - config.admins.begin();
  return static_cast<Role>(static_cast<int>(Role::admin1) - place);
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

void Caller::require(Role least, std::string_view audit_record) const {
  if (role_ >= least) return;
  if (role_ == Role::anonymous)
    throw Rejection{Http::unauthenticated, "a caller without a MUNGE credential is not authorized to {}", audit_record};
  constexpr std::array<std::string_view, 3> lists{"ADMIN1", "ADMIN1 or ADMIN2", "ADMIN1, ADMIN2 or ADMIN3"};
  throw Rejection{Http::forbidden,
                  "user {} is not authorized to {}; that takes {}{}",
                  user_,
                  audit_record,
                  lists.at(static_cast<std::size_t>(Role::admin1) - static_cast<std::size_t>(least)),
                  is_demoted_ ? ", on one of the ADMINHOSTS" : ""};
}

}  // namespace lanai
