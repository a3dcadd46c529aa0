// Whether commands on other hosts can reach the daemon. It asks munged.
#pragma once

#include <string>

#include "config/config.hpp"

namespace lanai {

struct RemoteAccess {
  bool is_open = false;
  bool awaits_munge = false;  // it is closed for no other reason
  std::string news;           // the same, as a sentence
};

RemoteAccess remote_access(const Config& config);

}  // namespace lanai
