// What the daemon tells a command about jobs and reservations. All text in a report is safe to print, and times are in
// seconds.
#pragma once

#include <cstdint>

#include "base/json_text.hpp"
#include "base/record.hpp"

namespace lanai {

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
  bool preemptible = false;
  bool over_soft_limit = false;  // it runs, and only a hard limit lets it
  std::string partition;         // of its nodes

  LANAI_FIELDS(id, state, priority, start, nodes, holds, reason, message, maui_state, user, group, account,
               LANAI_AS(queue, "class"), qos, procs, walltime, submitted, eligible, cpu_time, backfilled, preemptible,
               over_soft_limit, partition)
};

struct RequestPart {
  std::int64_t tasks = 0;
  Named<std::int64_t> each;  // sizes in bytes
  std::int64_t node_count = 0;
  std::string host;
  std::vector<std::string> features;

  LANAI_FIELDS(tasks, each, node_count, host, features)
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
  std::vector<std::string> flags;            // in Maui's words
  std::vector<std::string> partition_mask;   // empty for all
  Named<std::string> node_findings;          // only on request
  std::optional<std::int64_t> expected_run;  // these two only where the configuration acts on predictions
  std::optional<std::int64_t> expected_start;

  LANAI_FIELDS(LANAI_BASE(JobSummary), why, name, request, arch, opsys, exclusive, rerunnable, processor_equivalents,
               start_count, defer_count, bypass_count, flags, partition_mask, node_findings, expected_run,
               expected_start)
};

struct QueueReport {
  std::int64_t procs_up = 0;
  std::int64_t procs_active = 0;
  std::int64_t nodes_up = 0;
  std::int64_t nodes_active = 0;
  std::int64_t procs_reserved = 0;  // idle, but only for the jobs that a reservation admits
  bool node_centric = false;
  std::vector<JobSummary> jobs;  // those on nodes, then the waiting ones by priority

  LANAI_FIELDS(procs_up, procs_active, nodes_up, nodes_active, procs_reserved, node_centric, jobs)
};

// One field of a JobSummary, as JSON.
using Cell = RawJson;

struct QueueExcerpt {
  std::vector<Named<Cell>> jobs;

  LANAI_FIELDS(jobs)
};

struct QueueCounts {
  std::int64_t total = 0;
  Named<std::int64_t> states;  // all but `finished`

  LANAI_FIELDS(total, states)
};

// Without the paragraphs.
struct JobDetails {
  std::vector<JobDetail> jobs;

  LANAI_FIELDS(jobs)
};

struct StartEstimate {
  std::string id;
  std::string basis;  // started, reservation, forecast; or without a start: blocked, unforeseeable, impossible
  std::int64_t procs = 0;
  std::int64_t walltime = 0;
  std::optional<std::int64_t> start;
  std::string partition;
  std::string remark;                        // how far it can be trusted, or why there is none
  std::optional<std::int64_t> expected_run;  // as in a JobDetail
  std::optional<std::int64_t> expected_start;

  LANAI_FIELDS(id, basis, procs, walltime, start, partition, remark, expected_run, expected_start)
};

// Comes with every answer.
struct Circumstances {
  std::int64_t now = 0;
  std::int64_t age = 0;  // of what was read from the resource manager
  std::vector<std::string> notices;

  LANAI_FIELDS(now, age, notices)
};

struct HoldRequest {
  std::string action;              // set, release
  std::vector<std::string> holds;  // user, system, batch, all
  std::vector<std::string> jobs;   // ids, patterns or ALL

  LANAI_FIELDS(action, holds, jobs)
};

struct HoldResult {
  std::vector<std::string> jobs;

  LANAI_FIELDS(jobs)
};

struct PriorityRequest {
  std::int64_t priority = 0;
  bool relative = false;
  std::vector<std::string> jobs;

  LANAI_FIELDS(priority, relative, jobs)
};

// Lists, tasks and flags are written as in SRCFG.
struct ReservationRequest {
  static constexpr bool may_omit_fields = true;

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

  LANAI_FIELDS(nodes, start, end, name, users, groups, accounts, classes, qos, job_attributes, features, partition,
               resources, flags)
};

struct ReleaseRequest {
  std::vector<std::string> reservations;

  LANAI_FIELDS(reservations)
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

  LANAI_FIELDS(id, kind, job_state, start, end, procs, tasks, source)
};

struct ReservationReport {
  std::int64_t procs_reserved = 0;
  std::vector<ReservationSummary> reservations;

  LANAI_FIELDS(procs_reserved, reservations)
};

// What only administrators see of one.
struct ReservationDetail {
  ReservationSummary reservation;
  std::string name;  // without its numbers
  std::string partition;
  std::vector<std::string> flags;
  std::vector<std::string> access;       // USER==alice+
  std::vector<std::string> credentials;  // a job's: USER==alice
  Named<std::int64_t> task;              // empty for a whole node
  std::vector<std::string> hosts;        // as they were asked for

  LANAI_FIELDS(reservation, name, partition, flags, access, credentials, task, hosts)
};

struct ReservationDetails {
  std::vector<ReservationDetail> reservations;

  LANAI_FIELDS(reservations)
};

}  // namespace lanai
