// Which QOS a job may use, and which it gets.
#pragma once

#include <vector>

#include "config/config.hpp"
#include "model/job.hpp"

namespace lanai {

struct QosAccess {
  std::vector<Name> allowed;    // besides DEFAULT, which anyone may use
  std::vector<Origin> origins;  // the lines that say so
  Name granted;
  bool denied = false;  // it asked for a QOS that exists, and may not use it
};

// `credentials.qos` is what the job asked for. A name that the configuration never mentions gets the default.
QosAccess qos_access(const Config& config, const Credentials& credentials);

// The job's credential of one kind. The system's is DEFAULT.
Name credential_of(const Credentials& credentials, CredentialKind kind);

}  // namespace lanai
