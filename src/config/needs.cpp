#include "config/needs.hpp"

#include <fmt/core.h>

#include "base/text.hpp"

namespace lanai {
namespace {

// The line that makes jobs preempt others. Null if none does.
const Origin* preemption_rule(const Config& config) {
  if (!config.preemption.origin.file.empty()) return &config.preemption.origin;
  if (config.backfill.policy.value == BackfillPolicy::preempt) return &config.backfill.policy.origin;
  const auto line = std::ranges::find_if(config.in_force, [](const Setting& each) {
    const auto words = upper(each.value);
    return each.attribute.ends_with("FLAGS") &&
           (words.find("PREEMPTOR") != std::string::npos || words.find("OWNERPREEMPT") != std::string::npos);
  });
  return line != config.in_force.end() ? &line->origin : nullptr;
}

}  // namespace

Diagnostics unmet_needs(const Config& config, const ManagerConfig& manager, Abilities abilities) {
  Diagnostics found;
  const auto require = [&](Act act, const Origin& rule, std::string_view outcome) {
    const auto ability = ability_for(act);
    if (!ability || abilities.has(*ability)) return;
    found.push_back(diagnose(rule, Severity::warning,
                             fmt::format("{}: RMCFG[{}] cannot {} a job, so {}", rule.setting.view(), manager.label(),
                                         to_string(*ability), outcome)));
  };
  if (const auto* rule = preemption_rule(config); rule != nullptr && config.preemption.value)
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
