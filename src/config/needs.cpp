#include "config/needs.hpp"

#include <fmt/core.h>

#include "base/text.hpp"

namespace lanai {

Diagnostics unmet_needs(const Config& config, const ManagerConfig& manager, Abilities abilities) {
  Diagnostics found;
  const auto require = [&](Act act, const Origin& rule, std::string_view outcome) {
    const auto ability = ability_for(act);
    if (!ability || abilities.has(*ability)) return;
    found.push_back(diagnose(rule, Severity::warning,
                             fmt::format("{}: RMCFG[{}] cannot {} a job, so {}", rule.setting.view(), manager.label(),
                                         to_string(*ability), outcome)));
  };
  if (const auto& other = config.preemption_without_rerun)
    require(other->value, other->origin, "its jobs that are not rerunnable are not preempted");
  if (const auto* rule = config.preemption_rule(); rule != nullptr && config.preemption.value)
    require(*config.preemption.value, *rule, "none of its jobs is preempted");
  for (const auto& limit : config.enforcement.use_limits)
    require(limit.act, limit.origin, "this is not enforced on its jobs");
  if (!abilities.has(Ability::notify) && config.poll_interval > Seconds{10}) {
    found.push_back(diagnose(manager.type.origin, Severity::note,
                             fmt::format("RMCFG[{}] cannot notify the scheduler, so a new job waits up to {} "
                                         "(RMPOLLINTERVAL), unless 'lanai wake' is run",
                                         manager.label(), format_duration(config.poll_interval))));
  }
  return found;
}

}  // namespace lanai
