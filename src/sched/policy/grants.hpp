// Derives from maui.cfg what a job's credentials entitle it to: its account, QOS, partitions and flags. A parameter
// named `granted` takes credentials that grant() has returned.
#pragma once

#include <vector>
#include "config/credential_policy.hpp"

namespace lanai {

struct Config;

// The QOSes or partitions that a job may use.
struct Allowed {
  std::vector<Name> names;
  std::vector<ConfigLocation> origins;  // the configuration lines that allow them
  bool all = false;                     // every name is allowed, whatever `names` holds
  Name preferred;                       // the default
};

// QOS DEFAULT is allowed to everyone, whether or not the result lists it.
Allowed allowed_qos(const Config& config, const Credentials& granted);
Allowed allowed_partitions(const Config& config, const Credentials& granted);

// The credentials that the job runs with. A missing account becomes the default account, and a QOS that is not allowed
// becomes the default QOS. A job that could not be preempted does not get a preemptible QOS: it falls back to its
// default QOS, or to DEFAULT. A request for DEFAULT, or a QOS that an administrator set, is granted unchecked.
Credentials grant(const Config& config, const Credentials& asked);

// Whether `flags` make the job a preemptee although it cannot be requeued and the site has no other way to preempt it.
bool escapes_preemption(const Config& config, const Credentials& credentials, Flags flags);

// The union of the job flags of all the credentials.
Flags flags_of(const Config& config, const Credentials& granted);
// The configuration line that gives the credentials this flag. Empty if none does.
ConfigLocation origin_of(Flag flag, const Config& config, const Credentials& granted);

}  // namespace lanai
