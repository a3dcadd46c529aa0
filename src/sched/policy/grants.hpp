// What a job's credentials grant it: an account, a QOS, partitions and flags.
#pragma once

#include <vector>

#include "config/config.hpp"

namespace lanai {

struct Allowed {
  std::vector<Name> names;
  std::vector<ConfigLocation> origins;  // the lines that say so
  bool all = false;
  Name preferred;  // the default among them
};

// Besides DEFAULT, which anyone may use.
Allowed allowed_qos(const Config& config, const Credentials& granted);
Allowed allowed_partitions(const Config& config, const Credentials& granted);

// With the default account, and the default QOS unless the one asked for may be used. A job that could not be
// preempted gets QOS DEFAULT in place of a preemptible one.
Credentials grant(const Config& config, const Credentials& asked);

// Whether these flags make a job a preemptee, though the site has no way to preempt a job with these credentials.
bool escapes_preemption(const Config& config, const Credentials& credentials, Flags flags);

Flags flags_of(const Config& config, const Credentials& granted);
// The line that gives one of those. Empty if none does.
ConfigLocation origin_of(Flag flag, const Config& config, const Credentials& granted);

}  // namespace lanai
