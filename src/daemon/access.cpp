#include "daemon/access.hpp"

#include <algorithm>

namespace lanai {

Caller::Caller(std::string user, const Config& config, std::string_view daemon_user) : user_{std::move(user)} {
  const auto includes_caller = [&](const std::vector<std::string>& names) {
    return std::ranges::any_of(names, [&](const std::string& name) { return name == user_ || name == "ALL"; });
  };
  level_ = 1 + static_cast<int>(std::ranges::find_if(config.admins, includes_caller) - config.admins.begin());
  if (config.admins.front().empty() && (user_ == "root" || user_ == daemon_user)) level_ = 1;
}

bool Caller::owns(const Job& job) const {
  return job.credentials.user.view() == user_ || job.submitter.view() == user_;
}

}  // namespace lanai
