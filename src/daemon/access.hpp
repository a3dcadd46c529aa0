// Who may see and change which jobs.
#pragma once

#include <string>
#include <string_view>

#include "config/config.hpp"
#include "model/job.hpp"

namespace lanai {

class Caller {
 public:
  // `user` is the kernel's word. Where the file names no ADMIN1, that is root and the daemon's own user.
  Caller(std::string user, const Config& config, std::string_view daemon_user);

  [[nodiscard]] const std::string& name() const { return user_; }
  [[nodiscard]] bool owns(const Job& job) const;
  [[nodiscard]] bool may_inspect(const Job& job) const { return level_ <= 3 || owns(job); }
  // Any job, and any reservation.
  [[nodiscard]] bool may_manage() const { return level_ <= 2; }

 private:
  std::string user_;
  int level_ = 4;  // of ADMIN1 to ADMIN3
};

}  // namespace lanai
