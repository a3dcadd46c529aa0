// What the daemon tells a command about policies, and about whom they apply to.
#pragma once

#include <cstdint>

#include "base/record.hpp"

namespace lanai {

// With what it takes from [DEFAULT].
struct CredentialSummary {
  std::string name;
  std::int64_t priority = 0;
  std::vector<std::string> flags;
  std::string default_qos;
  std::string qos_list;  // as written: low:normal^
  std::string partition_list;
  std::string target;               // as written: 30.00+
  std::vector<std::string> limits;  // MAXJOB=2,4; that one comes first
  // The rest is a QOS's.
  std::int64_t queue_time_weight = 0;
  std::int64_t queue_time_target = 0;
  std::int64_t expansion_weight = 0;
  double expansion_target = 0;
  Named<std::string> members;  // by kind, those that name it

  LANAI_FIELDS(name, priority, flags, default_qos, qos_list, partition_list, target, limits, queue_time_weight,
               queue_time_target, expansion_weight, expansion_target, members)
};

struct CredentialListing {
  std::string kind;  // user, group, account, class, qos
  CredentialSummary system;
  std::vector<CredentialSummary> credentials;

  LANAI_FIELDS(kind, system, credentials)
};

struct ShareSummary {
  std::string kind;
  std::string name;
  double percent = 0;
  std::string target;
  bool off_target = false;
  std::vector<double> windows;  // its percentage of each, the present one first

  LANAI_FIELDS(kind, name, percent, target, off_target, windows)
};

struct FairshareReport {
  std::string policy;
  std::int64_t depth = 0;
  std::int64_t interval = 0;
  double decay = 0;
  std::vector<double> totals;  // of each window, in processor-seconds
  std::vector<ShareSummary> shares;

  LANAI_FIELDS(policy, depth, interval, decay, totals, shares)
};

struct PriorityComponent {
  std::string name;  // CRED
  std::int64_t weight = 0;
  Named<std::int64_t> factors;  // with their weights

  LANAI_FIELDS(name, weight, factors)
};

struct JobPriority {
  std::string id;
  std::int64_t priority = 0;
  bool blocked = false;
  std::optional<std::int64_t> system_priority;
  bool relative = false;
  Named<double> components;  // what each adds to the priority
  Named<double> factors;     // and each of these to its component

  LANAI_FIELDS(id, priority, blocked, system_priority, relative, components, factors)
};

struct PriorityReport {
  std::vector<PriorityComponent> components;  // those that have a weight
  std::vector<JobPriority> jobs;              // those that wait, the highest first

  LANAI_FIELDS(components, jobs)
};

// Of one credential's jobs: those that run, and sums over those that have ended. See JobStatistics.
struct UsageSummary {
  std::string name;
  std::string target;
  std::int64_t active_jobs = 0;
  std::int64_t active_procs = 0;
  double active_proc_seconds = 0;  // still to run
  std::int64_t jobs = 0;
  std::int64_t successes = 0;
  double requested = 0;
  double dedicated = 0;
  double used = 0;
  double wait = 0;
  double longest_wait = 0;
  double expansion = 0;
  double largest_expansion = 0;
  double accuracy = 0;
  std::int64_t bypasses = 0;
  std::int64_t most_bypasses = 0;

  LANAI_FIELDS(name, target, active_jobs, active_procs, active_proc_seconds, jobs, successes, requested, dedicated,
               used, wait, longest_wait, expansion, largest_expansion, accuracy, bypasses, most_bypasses)
};

struct StatisticsReport {
  std::int64_t since = 0;
  UsageSummary all;
  std::vector<UsageSummary> credentials;  // of the kind that was asked for

  LANAI_FIELDS(since, all, credentials)
};

struct SettingSummary {
  std::string name;
  std::string value;
  std::string source;  // maui.cfg:12, changeparam, or default

  LANAI_FIELDS(name, value, source)
};

struct SettingListing {
  std::string version;
  std::int64_t pid = 0;
  std::vector<SettingSummary> settings;

  LANAI_FIELDS(version, pid, settings)
};

}  // namespace lanai
