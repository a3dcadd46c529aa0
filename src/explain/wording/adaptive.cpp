#include "explain/wording/adaptive.hpp"

#include <fmt/core.h>

#include "base/time.hpp"
#include "config/config.hpp"
#include "explain/wording/phrases.hpp"

namespace lanai {

std::string describe_adaptive(const View& view, JobIndex index) {
  const auto& config = view.config();
  const auto& decision = view.decision(index);
  if (!config.is_adaptive() || !is_eligible(decision.verdict)) return "";
  const auto bound = fmt::format("{} ({})", format_duration(view.plan().wait_bound),
                                 cite(config.backfill.wait_bound.origin, "ADAPTIVEMAXWAIT AUTO"));
  if (decision.eligible_time > view.plan().wait_bound)
    return fmt::format("It has waited for over {}, so it goes before all younger jobs, however short.", bound);
  if (const auto* reserved = std::get_if<Reserved>(&decision.verdict); reserved != nullptr && reserved->is_firm)
    return "";
  return fmt::format(
      "It is expected to run for {}, and jobs that are expected to be shorter or smaller can overtake it ({}) until it "
      "has waited for {}.",
      format_duration(decision.expected), cite(config.backfill.policy.origin), bound);
}

}  // namespace lanai
