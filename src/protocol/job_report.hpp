// The reports and requests about jobs and reservations that commands (showq, checkjob, sethold, setres, ...) exchange
// with the daemon. Their fields are the public JSON of docs/api.md. Text in a report is safe to print, a time is in
// seconds since 1970, and a duration is in seconds.
#pragma once

#include <cstdint>

#include "base/json_text.hpp"
#include "base/record.hpp"

namespace lanai {

// What any user may see of a job: a line of showq.
struct JobSummary {
  std::string id;
  std::string state;  // running, reserved, idle, blocked, held, ...
  std::int64_t priority = 0;
  std::optional<std::int64_t> start;  // actual or reserved; null if there is neither
  Named<std::int64_t> nodes;          // processors by node, allocated or reserved
  std::vector<std::string> holds;     // user, system, batch, defer
  std::optional<std::string> reason;  // why the scheduler deferred or held the job: NoResources, ...
  std::string message;                // why the job waits, in one line
  std::string maui_state;             // Maui's word for the state
  std::string user;
  std::string group;
  std::string account;
  std::string queue;
  std::string qos;
  std::int64_t procs = 0;
  std::int64_t walltime = 0;
  std::int64_t submitted = 0;
  std::int64_t eligible = 0;  // the part of the job's wait that counts for priority
  std::optional<std::int64_t> cpu_time;
  bool backfilled = false;
  bool preemptible = false;
  bool over_soft_limit = false;            // the job runs above a soft limit, within the hard one
  std::string partition;                   // of the job's nodes
  Named<std::string> hosts;                // the host of each node in this report that is a vnode
  std::int64_t gpus = 0;                   // allocated, or else requested
  std::int64_t suspended = 0;              // how long the job has been suspended in its present run
  std::vector<std::string> manager_holds;  // the resource manager's own: user, operator, system

  LANAI_FIELDS(id, state, priority, start, nodes, holds, reason, message, maui_state, user, group, account,
               LANAI_AS(queue, "class"), qos, procs, walltime, submitted, eligible, cpu_time, backfilled, preemptible,
               over_soft_limit, partition, hosts, gpus, suspended, manager_holds)
};

// One group of identical tasks in a job's request.
struct RequestPart {
  std::int64_t tasks = 0;
  Named<std::int64_t> each;     // what one task needs; sizes are in bytes
  std::int64_t node_count = 0;  // 0 if the request leaves the number of nodes open
  std::string host;
  std::vector<std::string> features;

  LANAI_FIELDS(tasks, each, node_count, host, features)
};

// A job starts by `p50` one time in two, and by `p90` nine times in ten, going by the site's earlier waits.
struct StartRangeReport {
  std::int64_t p50 = 0;
  std::int64_t p90 = 0;

  LANAI_FIELDS(p50, p90)
};

// What a job's owner and administrators may see besides the summary: checkjob's report.
struct JobDetail : JobSummary {
  std::string why;  // a paragraph that explains the job's state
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
  std::vector<std::string> flags;           // those that checkjob shows, in Maui's words: PREEMPTOR, ADVRES, ...
  std::vector<std::string> partition_mask;  // the partitions that the job may use; empty for all
  Named<std::string> node_findings;         // by node, whether the job fits there and why not; only on request
  // The predicted run time, and the start if all jobs run as predicted. Null unless scheduling uses predictions.
  std::optional<std::int64_t> expected_run;
  std::optional<std::int64_t> expected_start;
  std::optional<std::int64_t> processes;  // of a running job; null unless its resource manager counts them
  std::optional<StartRangeReport> start_range;

  LANAI_FIELDS(LANAI_BASE(JobSummary), why, name, request, arch, opsys, exclusive, rerunnable, processor_equivalents,
               start_count, defer_count, bypass_count, flags, partition_mask, node_findings, expected_run,
               expected_start, processes, start_range)
};

// The size of the cluster or of one partition, and how much of it jobs have.
struct ClusterTotals {
  std::int64_t procs_up = 0;
  std::int64_t procs_active = 0;
  std::int64_t nodes_up = 0;  // here and below, a host counts once, however many vnodes it has
  std::int64_t nodes_active = 0;
  std::int64_t procs_reserved = 0;    // idle processors that only the jobs admitted by a reservation may use
  bool node_centric = false;          // the site wants showq to show nodes rather than processors
  std::int64_t nodes_configured = 0;  // in service or not
  std::int64_t gpus_configured = 0;
  std::int64_t gpus_up = 0;
  std::int64_t gpus_active = 0;

  LANAI_FIELDS(procs_up, procs_active, nodes_up, nodes_active, procs_reserved, node_centric, nodes_configured,
               gpus_configured, gpus_up, gpus_active)
};

// showq's report.
struct QueueReport : ClusterTotals {
  std::vector<JobSummary> jobs;  // first the jobs that hold nodes, then the waiting ones by priority

  LANAI_FIELDS(LANAI_BASE(ClusterTotals), jobs)
};

// The report of showq -s: the number of jobs in each of showq's lists.
struct QueueSummary : ClusterTotals {
  std::int64_t active = 0;
  std::int64_t idle = 0;
  std::int64_t blocked = 0;

  LANAI_FIELDS(LANAI_BASE(ClusterTotals), active, idle, blocked)
};

// The value of one field of a JobSummary.
using Cell = RawJson;

// Chosen fields of each job, for showq -o.
struct QueueExcerpt {
  std::vector<Named<Cell>> jobs;

  LANAI_FIELDS(jobs)
};

// The number of jobs, in all and by state.
struct QueueCounts {
  std::int64_t total = 0;
  Named<std::int64_t> states;  // every state but `finished`

  LANAI_FIELDS(total, states)
};

// The details of several jobs, without their `why`.
struct JobDetails {
  std::vector<JobDetail> jobs;

  LANAI_FIELDS(jobs)
};

// showstart's report: when a job is expected to start.
struct StartEstimate {
  std::string id;
  std::string basis;  // started, reservation, forecast; or without a start: blocked, unforeseeable, impossible
  std::int64_t procs = 0;
  std::int64_t walltime = 0;
  std::optional<std::int64_t> start;
  std::string partition;
  std::string remark;  // how far the estimate can be trusted, or why there is none
  // The predicted run time, and the start if all jobs run as predicted. Null unless scheduling uses predictions.
  std::optional<std::int64_t> expected_run;
  std::optional<std::int64_t> expected_start;
  std::optional<StartRangeReport> start_range;

  LANAI_FIELDS(id, basis, procs, walltime, start, partition, remark, expected_run, expected_start, start_range)
};

// The fields that come with every answer of the daemon.
struct AnswerContext {
  std::int64_t now = 0;              // by the daemon's clock
  std::int64_t age = 0;              // seconds since the resource manager was polled
  std::vector<std::string> notices;  // warnings to show beside the report, such as that the scheduler is stopped

  LANAI_FIELDS(now, age, notices)
};

// From sethold and releasehold.
struct HoldRequest {
  std::string action;              // set, release
  std::vector<std::string> holds;  // user, system, batch, all
  std::vector<std::string> jobs;   // ids, patterns or ALL

  LANAI_FIELDS(action, holds, jobs)
};

// The ids of the jobs that a request changed. It also answers a PriorityRequest or a QosRequest.
struct HoldResult {
  std::vector<std::string> jobs;

  LANAI_FIELDS(jobs)
};

// From setspri.
struct PriorityRequest {
  std::int64_t priority = 0;
  bool relative = false;  // true: add to each job's priority; false: rank the jobs above all others
  std::vector<std::string> jobs;

  LANAI_FIELDS(priority, relative, jobs)
};

// From setres. The access lists, `resources` and `flags` are written as in an SRCFG line.
struct ReservationRequest {
  static constexpr bool may_omit_fields = true;

  std::string nodes;                  // node expressions, ALL, TASKS==n or TASKS>=n
  std::optional<std::int64_t> start;  // null for now
  std::optional<std::int64_t> end;    // null for no end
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

// From releaseres.
struct ReleaseRequest {
  std::vector<std::string> reservations;

  LANAI_FIELDS(reservations)
};

// A line of showres.
struct ReservationSummary {
  std::string id;
  std::string kind;       // job, standing, administrative
  std::string job_state;  // for a job's reservation, Maui's word for the job's state
  std::int64_t start = 0;
  std::optional<std::int64_t> end;  // null for no end
  std::int64_t procs = 0;
  Named<std::int64_t> tasks;  // by node
  std::string source;         // the line of maui.cfg or the command that made the reservation
  Named<std::string> hosts;   // the host of each node in `tasks` that is a vnode

  LANAI_FIELDS(id, kind, job_state, start, end, procs, tasks, source, hosts)
};

struct ReservationReport {
  std::int64_t procs_reserved = 0;  // as in ClusterTotals
  std::vector<ReservationSummary> reservations;

  LANAI_FIELDS(procs_reserved, reservations)
};

// One entry of a reservation's access control list.
struct AccessSummary {
  std::string test;       // user, group, account, class, qos, preemptee, procs or overlap
  std::string name;       // of the credential, if the test is for one
  std::int64_t most = 0;  // processors, or seconds of overlap, if the test is for those
  std::string rule;       // what a match does: suffices, required or refuses
  std::string affinity;   // positive, neutral or negative

  LANAI_FIELDS(test, name, most, rule, affinity)
};

// What only administrators may see of a reservation.
struct ReservationDetail {
  ReservationSummary reservation;
  std::string name;  // the id without its numbers
  std::string partition;
  std::vector<std::string> flags;
  std::vector<std::string> access;            // the access control list: USER==alice+
  std::vector<std::string> credentials;       // for a job's reservation, the job's: USER==alice
  Named<std::int64_t> task;                   // what one task reserves; empty for a whole node
  std::vector<std::string> hosts;             // as they were requested
  std::vector<AccessSummary> access_entries;  // `access`, entry by entry

  LANAI_FIELDS(reservation, name, partition, flags, access, credentials, task, hosts, access_entries)
};

struct ReservationDetails {
  std::vector<ReservationDetail> reservations;

  LANAI_FIELDS(reservations)
};

}  // namespace lanai
