// Who may see and change what.
#pragma once

#include <string>
#include <string_view>

#include "config/config.hpp"
#include "daemon/api/request.hpp"
#include "model/job.hpp"

namespace lanai {

// Each may do all that those before it may.
enum class Role : std::uint8_t { anonymous, user, admin3, admin2, admin1 };

// As the lists have it. Where the file names no ADMIN1, that is root and the daemon's own user.
Role listed_role(std::string_view user, const Config& config, std::string_view daemon_user);
// Whether the user is an ADMIN1, or is on another list by name, and not as one of ALL.
bool is_administrator(std::string_view user, const Config& config, std::string_view daemon_user);
// `address` is empty for this host. It may wait for a name server.
bool is_admin_host(const std::string& address, const Config& config);

class Caller {
 public:
  Caller(const ApiRequest& request, const Config& config, std::string_view daemon_user);

  [[nodiscard]] const std::string& name() const { return user_; }
  [[nodiscard]] bool owns(const Job& job) const;
  [[nodiscard]] bool may_inspect_all() const { return role_ >= Role::admin3; }
  [[nodiscard]] bool may_inspect(const Job& job) const { return may_inspect_all() || owns(job); }
  // Any job, and any reservation.
  [[nodiscard]] bool may_manage() const { return role_ >= Role::admin2; }
  // Throws Rejection, saying what the deed takes.
  void require(Role least, std::string_view audit_record) const;

 private:
  std::string user_;
  Role role_;
  bool is_demoted_;  // for the host that it calls from
};

}  // namespace lanai
