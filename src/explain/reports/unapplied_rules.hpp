// Lists the unapplied rules for `lanai status`, `lanai plan` and `lanai check-config`. An unapplied rule is a setting
// of the resource manager, or part of a job's request, that affects scheduling but that Lanai does not enforce. If it
// is a restriction, it blocks the jobs that it covers until the site accepts it with ACCEPTUNAPPLIED.
#pragma once

#include <string>
#include <vector>

#include "model/snapshot.hpp"
#include "protocol/control_report.hpp"

namespace lanai {

struct Config;

// The unapplied rules that are set in the resource managers.
std::vector<UnappliedRuleReport> list_managers_rules(const Snapshot& cluster, const Config& config);
// list_managers_rules(), and the unapplied restrictions in the requests of queued jobs. The rules that block jobs come
// first.
std::vector<UnappliedRuleReport> list_unapplied_rules(const Snapshot& cluster, const Config& config);

}  // namespace lanai
