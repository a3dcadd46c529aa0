#include "explain/wording/adaptive.hpp"

#include <fmt/core.h>

#include "base/time.hpp"
#include "config/config.hpp"
#include "explain/wording/phrases.hpp"
#include "sched/policy/adaptive.hpp"

namespace lanai {

std::string describe_adaptive(const View& view, JobIndex index) {
  const auto& config = view.config();
  const auto& decision = view.decision(index);
  if (!config.is_adaptive() || !is_eligible(decision.verdict)) return "";
  const auto wait_bound = wait_bound_of(view.job(index).procs(), decision.walltime, view.plan().adaptive);
  const auto bound = fmt::format("{} ({})", format_duration(wait_bound),
                                 cite(config.backfill.wait_bound.origin, "ADAPTIVEMAXWAIT AUTO"));
  if (decision.eligible_time > wait_bound)
    return fmt::format("It has waited for over {}, so it goes before all younger jobs, however short.", bound);
  if (const auto* reserved = std::get_if<Reserved>(&decision.verdict); reserved != nullptr && reserved->is_firm)
    return "";
  const auto& run = *decision.predicted_run;
  return fmt::format(
      "Going by earlier runs, it ends within {} one time in two, and within {} nine times in ten. Jobs that are likely "
      "to be shorter, and wide jobs, can overtake it ({}) until it has waited for {}.",
      format_duration(run.quantile(0.5)), format_duration(run.quantile(0.9)), cite(config.backfill.policy.origin),
      bound);
}

}  // namespace lanai
