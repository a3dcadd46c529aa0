// From a View to the reports on users, groups, accounts, classes and QOS: their policies, shares and statistics.
#pragma once

#include "explain/view.hpp"
#include "protocol/policy_report.hpp"

namespace lanai {

// Each lists, in the order of their names, those that the configuration, a job or the books name.
CredentialListing list_credentials(const View& view, CredentialKind kind);
FairshareReport report_shares(const View& view, const FairshareUsage& usage);
// For the system, it lists none.
StatisticsReport report_statistics(const View& view, const JobStatisticsByCredential& tallies, CredentialKind kind);

}  // namespace lanai
