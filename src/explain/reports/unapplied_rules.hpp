// Words for the rules of a resource manager that Lanai does not apply.
#pragma once

#include <string>
#include <vector>

#include "config/config.hpp"
#include "explain/view.hpp"
#include "protocol/control_report.hpp"

namespace lanai {

std::vector<UnappliedRuleReport> list_managers_rules(const Snapshot& cluster, const Config& config);
// The rules of the cluster's managers, and then the restrictions in waiting jobs' own requests. Restrictions come
// first.
std::vector<UnappliedRuleReport> list_unapplied_rules(const Snapshot& cluster, const Config& config);

}  // namespace lanai
