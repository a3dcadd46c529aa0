#include "config/required_capabilities.hpp"

#include <fmt/core.h>

#include "base/text.hpp"
#include "config/config.hpp"

namespace lanai {

Diagnostics check_capabilities(const Config& config, const ManagerConfig& manager, Capabilities capabilities) {
  Diagnostics found;
  const auto require = [&](JobAction action, const ConfigLocation& rule, std::string_view outcome) {
    const auto capability = capability_for(action);
    if (!capability || capabilities.has(*capability)) return;
    found.push_back(diagnose(rule, Severity::warning,
                             fmt::format("{}: RMCFG[{}] cannot {} a job, so {}", rule.setting.view(), manager.label(),
                                         to_string(*capability), outcome)));
  };
  if (const auto& other = config.preemption_without_rerun)
    require(other->value, other->origin, "its jobs that are not rerunnable are not preempted");
  if (const auto* rule = config.preemption_rule(); rule != nullptr && config.preemption.value)
    require(*config.preemption.value, *rule, "none of its jobs is preempted");
  for (const auto& limit : config.enforcement.use_limits)
    require(limit.action, limit.origin, "this is not enforced on its jobs");
  if (!capabilities.has(Capability::notify) && config.poll_interval > Seconds{10}) {
    found.push_back(diagnose(manager.type.origin, Severity::note,
                             fmt::format("RMCFG[{}] cannot notify the scheduler, so a new job waits up to {} "
                                         "(RMPOLLINTERVAL), unless 'lanai wake' is run",
                                         manager.label(), format_duration(config.poll_interval))));
  }
  return found;
}

}  // namespace lanai
