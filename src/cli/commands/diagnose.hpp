// The modes of diagnose. Each asks, prints and returns its exit status, or throws.
#pragma once

#include "cli/client.hpp"

namespace lanai::commands {

struct Diagnosis {
  Client& client;
  std::string subject;  // empty for all
  std::string partition;
  bool verbose = false;
  std::string level;
};

// In diagnose_jobs.cpp.
int diagnose_jobs(const Diagnosis& asked);
int diagnose_queue(const Diagnosis& asked);
int diagnose_priorities(const Diagnosis& asked);
int diagnose_reservations(const Diagnosis& asked);
int diagnose_standing(const Diagnosis& asked);

// In diagnose_nodes.cpp.
int diagnose_nodes(const Diagnosis& asked);
int diagnose_frames(const Diagnosis& asked);
int diagnose_partitions(const Diagnosis& asked);

// In diagnose_policies.cpp. `kind` is user, group, account, class or qos.
int diagnose_credentials(const Diagnosis& asked, std::string_view kind);
int diagnose_shares(const Diagnosis& asked);

}  // namespace lanai::commands
