#include "explain/wording/unapplied_rules.hpp"

#include <fmt/core.h>

#include "base/text.hpp"

namespace lanai {

std::string name_unapplied_rule(const RuleNotApplied& rule) {
  return fmt::format("blocked by {}, which Lanai does not apply", rule.name.view());
}

std::string describe_unapplied_rule(const Job& job, const RuleNotApplied& rule) {
  const auto remedy = fmt::format("'ACCEPTUNAPPLIED {}' in maui.cfg", rule.name.view());
  if (rule.setting.empty()) {
    return fmt::format(
        "It is blocked by a part of its own request that Lanai does not apply{}. Submit it without that part, or ask "
        "an administrator for {}, which lets such jobs run regardless.",
        job.unapplied.empty() ? "" : ": " + join_as_list(job.unapplied), remedy);
  }
  return fmt::format(
      "It is blocked by a rule that Lanai does not apply{}: {}. An administrator can remove the rule, or let jobs run "
      "regardless of it with {}.",
      rule.closes_nodes ? ", and that closes nodes which it needs" : "", rule.setting.view(), remedy);
}

}  // namespace lanai
