// The modes of the diagnose command, one of which diagnose.cpp picks by its flag; -R and -S are in that file itself.
// Each asks the daemon for a report and prints it, or throws Error.
#pragma once

#include "cli/client.hpp"

namespace lanai::commands {

struct DiagnoseOptions {
  Client& client;
  std::string subject;    // the job, node, reservation or credential to show; empty for all
  std::string partition;  // from -t, when given with -n or -p; empty for all
  bool verbose = false;
  // From -l, for -q. SOFT, or empty, lists every blocked job. HARD leaves out the jobs that only a soft limit holds
  // back, and OFF those that any limit holds back.
  std::string level;
};

// In diagnose_jobs.cpp.
void diagnose_jobs(const DiagnoseOptions& options);
void diagnose_queue(const DiagnoseOptions& options);
void diagnose_priorities(const DiagnoseOptions& options);
void diagnose_reservations(const DiagnoseOptions& options);
void diagnose_standing(const DiagnoseOptions& options);

// In diagnose_nodes.cpp.
void diagnose_nodes(const DiagnoseOptions& options);
void diagnose_frames(const DiagnoseOptions& options);
void diagnose_partitions(const DiagnoseOptions& options);

// In diagnose_policies.cpp. `kind` is user, group, account, class or qos.
void diagnose_credentials(const DiagnoseOptions& options, std::string_view kind);
void diagnose_shares(const DiagnoseOptions& options);

}  // namespace lanai::commands
