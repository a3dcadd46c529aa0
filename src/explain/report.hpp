// What the daemon tells a command. All text here is safe to print, and times are in seconds.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace lanai {

// Names with their values, in order.
template <typename Value>
using Named = std::vector<std::pair<std::string, Value>>;

// What anyone may see of a job.
struct JobSummary {
  std::string id;
  std::string state;
  std::int64_t priority = 0;
  std::optional<std::int64_t> start;  // real or reserved
  Named<std::int64_t> nodes;          // processors on each
  std::vector<std::string> holds;     // user, system, batch, defer
  std::optional<std::string> reason;
  std::string message;
  std::string maui_state;
  std::string user;
  std::string group;
  std::string account;
  std::string queue;
  std::string qos;
  std::int64_t procs = 0;
  std::int64_t walltime = 0;
  std::int64_t submitted = 0;
  std::int64_t eligible = 0;  // how long it has waited, for priority
  std::optional<std::int64_t> cpu_time;
  bool backfilled = false;
};

struct RequestPart {
  std::int64_t tasks = 0;
  Named<std::int64_t> each;  // sizes in bytes
  std::int64_t node_count = 0;
  std::string host;
  std::vector<std::string> features;
};

// What its owner and administrators may see besides.
struct JobDetail : JobSummary {
  std::string why;
  std::string name;
  std::vector<RequestPart> request;
  std::string arch;
  std::string opsys;
  bool exclusive = false;
  bool rerunnable = false;
  double processor_equivalents = 0;
  std::int64_t start_count = 0;
  std::int64_t defer_count = 0;
  std::int64_t bypass_count = 0;
  std::vector<std::string> flags;           // in Maui's words
  std::string partition;                    // of its nodes
  std::vector<std::string> partition_mask;  // empty for all
  Named<std::string> node_findings;         // only on request
};

struct QueueReport {
  std::int64_t procs_up = 0;
  std::int64_t procs_active = 0;
  std::int64_t nodes_up = 0;
  std::int64_t nodes_active = 0;
  std::int64_t procs_reserved = 0;  // idle, but only for the jobs that a reservation admits
  std::vector<JobSummary> jobs;     // those on nodes, then the waiting ones by priority
};

// Comes with every answer.
struct Circumstances {
  std::int64_t now = 0;
  std::int64_t age = 0;  // of what was read from the resource manager
  std::vector<std::string> notices;
};

struct HoldRequest {
  std::string action;              // set, release
  std::vector<std::string> holds;  // user, system, batch, all
  std::vector<std::string> jobs;   // ids, patterns or ALL
};

struct HoldResult {
  std::vector<std::string> jobs;
};

struct PriorityRequest {
  std::int64_t priority = 0;
  bool relative = false;
  std::vector<std::string> jobs;
};

// Lists, tasks and flags are written as in SRCFG.
struct ReservationRequest {
  std::string nodes;  // expressions, ALL, TASKS==n or TASKS>=n
  std::optional<std::int64_t> start;
  std::optional<std::int64_t> end;
  std::string name;
  std::string users;
  std::string groups;
  std::string accounts;
  std::string classes;
  std::string qos;
  std::string job_attributes;
  std::string features;
  std::string partition;
  std::string resources;
  std::string flags;
};

struct ReleaseRequest {
  std::vector<std::string> reservations;
};

struct ReservationSummary {
  std::string id;
  std::string kind;       // job, standing, administrative
  std::string job_state;  // Maui's word, for a job's
  std::int64_t start = 0;
  std::optional<std::int64_t> end;
  std::int64_t procs = 0;
  Named<std::int64_t> tasks;  // on each node
  std::string source;         // the line or command that made it
};

struct ReservationReport {
  std::int64_t procs_reserved = 0;
  std::vector<ReservationSummary> reservations;
};

}  // namespace lanai
