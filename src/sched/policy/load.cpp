#include "sched/policy/load.hpp"
#include "config/config.hpp"

#include <algorithm>

namespace lanai {
namespace {

Amount whole_part(double value) { return static_cast<Amount>(std::clamp(value, 0.0, 1e9)); }

}  // namespace

// PBS has one slot for each processor and never gives a slot twice, so UTILIZED cannot offer more than COMBINED.
ProcOffer procs_on_offer(double load, Amount procs, Amount free, const NodePolicy& policy, const NodeConfig& config) {
  ProcOffer offer{free};
  const auto lower = [&](Amount to, const ConfigLocation* rule) {
    if (to < offer.procs) offer = {std::max<Amount>(to, 0), rule};
  };
  if (config.availability_of(resource::procs) != Availability::dedicated) {
    const auto set = config.availability.find(resource::procs);
    lower(free - whole_part(config.untracked_load_factor * (load - static_cast<double>(procs - free))),
          set != config.availability.end() ? &set->second.origin : nullptr);
  }
  if (const auto& max_load = policy.max_load) {
    if (config.load_limits_procs) lower(whole_part(max_load->value + 0.5 - load), &max_load->origin);
    if (!config.load_limits_procs && load >= max_load->value) lower(0, &max_load->origin);
  }
  return offer;
}

}  // namespace lanai
