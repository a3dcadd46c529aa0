// Builds the reports on credentials (users, groups, accounts, classes and QOS) that diagnose and showstats print. Each
// report lists, sorted by name, the credentials that occur in the configuration, in a job or in the recorded usage.
#pragma once

#include "explain/view.hpp"
#include "protocol/policy_report.hpp"

namespace lanai {

// The configured priority, flags and limits of each credential of one kind.
CredentialListing list_credentials(const View& view, CredentialKind kind);
// Each credential's fairshare usage and target, for diagnose -f.
FairshareReport report_shares(const View& view, const FairshareUsage& usage);
// Statistics of finished and running jobs for each credential of one kind. For CredentialKind::system, the report has
// only the totals.
StatisticsReport report_statistics(const View& view, const JobStatisticsByCredential& statistics, CredentialKind kind);

}  // namespace lanai
