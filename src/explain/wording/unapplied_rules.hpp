// Explains to a user that a job is blocked by an unapplied rule: a restriction, set in the resource manager or in the
// job's own request, that Lanai does not enforce. Lanai blocks the job rather than ignore the restriction, until the
// site accepts the rule by name with ACCEPTUNAPPLIED.
#pragma once

#include <string>

#include "model/verdict.hpp"

namespace lanai {

// A phrase for the pending reason: "blocked by NAME, which Lanai does not apply".
std::string name_unapplied_rule(const RuleNotApplied& rule);
// Sentences for checkjob that give the rule and say how to unblock the job.
std::string describe_unapplied_rule(const Job& job, const RuleNotApplied& rule);

}  // namespace lanai
