// The shares of processor time and the mean waits that a replay gave to wide jobs, and to the credentials that have a
// weight in priority. `lanai tune` refuses settings under which those change too much.
#pragma once

#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "config/config.hpp"
#include "offline/simulate/replay.hpp"

namespace lanai::advise {

// Over a whole log every job runs, so shares differ only within shorter periods. A period is as long as fairshare
// remembers, or a quarter of the time in which the jobs were submitted if that is shorter.
struct DeliveredService {
  DeliveredService() = default;
  // `outcomes` must not be empty, and must be in order of arrival.
  DeliveredService(std::span<const simulate::JobOutcome> outcomes, const Config& config,
                   const simulate::ReplayCluster& cluster);

  struct MeanWait {
    double seconds = 0;  // of all the jobs together
    double jobs = 0;

    [[nodiscard]] double mean() const { return jobs > 0 ? seconds / jobs : 0; }
  };

  // Processor-seconds in each period, for whole_system and each credential of a kind that has a weight.
  std::unordered_map<Credential, std::vector<double>, OwnHash> usage;
  std::unordered_map<Credential, MeanWait, OwnHash> favoured;  // the credentials that have a PRIORITY above 0
  MeanWait wide;                                               // the jobs on a quarter of the cluster or more
  MeanWait widest;  // on half or more; they are few, so `wide` could hide their loss
};

// Whether priority depends on a job's credentials or their fairshare.
bool weighs_credentials(const Config& config);

// Says what `proposed` changes beyond the tolerances; empty if nothing.
std::string exceeded_tolerance(const DeliveredService& present, const DeliveredService& proposed);

}  // namespace lanai::advise
