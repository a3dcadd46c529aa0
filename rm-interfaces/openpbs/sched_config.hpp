// Reads the files in OpenPBS's sched_priv directory (sched_config, holidays and dedicated_time), which configure
// OpenPBS's own scheduler, pbs_sched. Lanai does not follow these files: it reads them to report the rules that it does
// not apply. A rule that limits when a job may run, such as dedicated time, also blocks the jobs that it covers until
// ACCEPTUNAPPLIED names it.
#pragma once

#include <string>
#include <vector>

#include "base/os/file.hpp"
#include "base/time.hpp"
#include "common/attribute_table.hpp"

namespace lanai::openpbs {

// A default-constructed SchedConfig stands for the files as OpenPBS ships them.
struct SchedConfig {
  rm::Record settings;          // one attribute per line of sched_config, without quotes or a prime/non_prime suffix
  bool has_prime_time = false;  // the holidays file defines prime time; if false, it is always prime time
  std::vector<Window> dedicated_times;  // the periods of dedicated time that have not ended
  std::string read_error;               // why a file could not be read; empty on success
};

// A missing file is treated as the one that OpenPBS ships. Errors are returned in SchedConfig::read_error, which
// review_sched_config() turns into a rule that blocks all jobs.
SchedConfig read_sched_config(const Path& sched_priv, Instant now);

// The names of the resources whose counts come from a site's program, through server_dyn_res.
std::vector<std::string> dynamic_resources(const SchedConfig& config);

// Adds the server-wide unapplied rules to `review`. `scheduler` is the server's record of its scheduler object. The
// rule for a dynamic resource covers only the jobs that request that resource.
void review_sched_config(const SchedConfig& config, const rm::Record& scheduler, RuleReview& review);
// Adds the unapplied rules of one execution queue to `review`. A queue that is tied to prime, non-prime or dedicated
// time has its jobs blocked. An express queue, whose jobs pbs_sched would let preempt others, is only reported.
void review_queue_policy(const SchedConfig& config, const rm::Record& scheduler, const rm::Record& queue,
                         RuleReview& review);

}  // namespace lanai::openpbs
