// Authorisation for the API. A caller's Role comes from the ADMIN1, ADMIN2 and ADMIN3 lists of maui.cfg, and decides
// which routes and whose jobs the caller may use.
#pragma once

#include <string>
#include <string_view>

#include "config/config.hpp"
#include "daemon/api/request.hpp"
#include "model/job.hpp"

namespace lanai {

// Each role may do all that the roles before it may.
enum class Role : std::uint8_t { anonymous, user, admin3, admin2, admin1 };

// The user's role by the lists alone, whatever host the user calls from. If maui.cfg names no ADMIN1, root and the
// daemon's own user have that role.
Role listed_role(std::string_view user, const Config& config, std::string_view daemon_user);
// Whether the user has the role ADMIN1, or is named in ADMIN2 or ADMIN3; the entry ALL in those two does not count.
// Such users are exempt from the limits on requests.
bool is_administrator(std::string_view user, const Config& config, std::string_view daemon_user);
// Whether the address is one of the ADMINHOSTS. An empty address stands for the daemon's own host. This may wait for a
// name server.
bool is_admin_host(const std::string& address, const Config& config);

class Caller {
 public:
  Caller(const ApiRequest& request, const Config& config, std::string_view daemon_user);

  [[nodiscard]] const std::string& name() const { return user_; }
  // Whether the job runs as the caller, or was submitted by the caller.
  [[nodiscard]] bool owns(const Job& job) const;
  [[nodiscard]] bool may_inspect_all() const { return role_ >= Role::admin3; }
  [[nodiscard]] bool may_inspect(const Job& job) const { return may_inspect_all() || owns(job); }
  // Whether the caller may change any job and any reservation.
  [[nodiscard]] bool may_manage() const { return role_ >= Role::admin2; }
  // Throws Rejection, naming the roles that are needed, if the caller's role is below `least`. `action` completes "not
  // authorized to ".
  void require(Role least, std::string_view action) const;

 private:
  std::string user_;
  Role role_;
  bool is_demoted_;  // an ADMIN1 who calls from a host that is not in ADMINHOSTS counts as an ADMIN2
};

}  // namespace lanai
