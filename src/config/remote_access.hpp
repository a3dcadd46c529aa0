// Decides whether the daemon opens its TCP port (SERVERPORT) to commands on other hosts. The daemon and
// `lanai check-config` both use it.
#pragma once

#include <string>

namespace lanai {

struct Config;

struct RemoteAccess {
  bool is_open = false;
  bool awaits_munge = false;  // the port is closed only because munged does not answer, so asking again may help
  std::string news;           // a sentence for the log that says whether the port is open, and why
};

// Tests munged, which may block for up to two seconds.
RemoteAccess remote_access(const Config& config);

}  // namespace lanai
