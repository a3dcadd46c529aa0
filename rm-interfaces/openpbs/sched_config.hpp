// The files in sched_priv, which tell pbs_sched how to schedule. Lanai reads them to report what it does not apply.
#pragma once

#include <string>
#include <vector>

#include "base/os/file.hpp"
#include "base/time.hpp"
#include "common/attribute_table.hpp"

namespace lanai::openpbs {

// By default, it is as OpenPBS ships it.
struct SchedConfig {
  torque::Record settings;              // sched_config's lines, without their quotes and their prime or non_prime
  bool has_prime_time = false;          // else it is always prime time
  std::vector<Window> dedicated_times;  // those that have not ended
  std::string fault;                    // why a file could not be read
};

// A file that does not exist is taken to be as shipped.
SchedConfig read_sched_config(const Path& sched_priv, Instant now);

// The resources that server_dyn_res counts.
std::vector<std::string> dynamic_resources(const SchedConfig& config);

// `scheduler` is the server's record of it. The rules for dynamic_resources() cover only the jobs that list them.
void review_sched_config(const SchedConfig& config, const torque::Record& scheduler, RuleReview& review);
// For an execution queue: prime time, dedicated time and express queues.
void review_queue_policy(const SchedConfig& config, const torque::Record& scheduler, const torque::Record& queue,
                         RuleReview& review);

}  // namespace lanai::openpbs
