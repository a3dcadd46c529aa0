// The requests with which commands control jobs and the scheduler, their results, and the reports on the daemon's
// health. Their fields are the public JSON of docs/api.md. A time is in seconds since 1970. An iteration is one
// poll with its scheduling pass.
#pragma once

#include <cstdint>

#include "base/record.hpp"
#include "model/wait_model.hpp"

namespace lanai {

// From setqos.
struct QosRequest {
  std::string qos;
  std::vector<std::string> jobs;

  LANAI_FIELDS(qos, jobs)
};

// From canceljob.
struct CancelRequest {
  static constexpr bool may_omit_fields = true;
  std::vector<std::string> jobs;
  std::optional<std::int64_t> at_most;  // cancel only this many; the others come back in JobCommandReport::remaining
  bool ignore_absent = false;           // a job that is unknown or has finished is not an error
  LANAI_FIELDS(jobs, at_most, ignore_absent)
};

// From runjob.
struct StartRequest {
  static constexpr bool may_omit_fields = true;

  std::string job;
  std::string nodes;  // node expressions; empty to let the scheduler choose
  std::string partition;
  bool ignore_policies = false;
  bool ignore_reservations = false;
  bool only_clear = false;  // do not start the job; only clear its deferral and its failed starts

  LANAI_FIELDS(job, nodes, partition, ignore_policies, ignore_reservations, only_clear)
};

// From mjobctl.
struct JobCommandRequest {
  std::string action;  // cancel, checkpoint, requeue, suspend, resume, hold, start
  std::vector<std::string> jobs;

  LANAI_FIELDS(action, jobs)
};

// What became of a command for one job.
struct JobCommandOutcome {
  std::string id;
  std::string error;          // empty if the command was carried out
  Named<std::int64_t> nodes;  // after a start, processors by node

  LANAI_FIELDS(id, error, nodes)
};

struct JobCommandReport {
  std::vector<JobCommandOutcome> jobs;
  std::vector<std::string> remaining;  // see CancelRequest::at_most
  LANAI_FIELDS(jobs, remaining)
};

// From schedctl and resetstats.
struct ControlRequest {
  static constexpr bool may_omit_fields = true;

  std::string action;                      // stop, resume, shutdown, reset-statistics
  std::optional<std::int64_t> iteration;   // stop at this iteration
  std::optional<std::int64_t> iterations;  // stop after this many more iterations
  std::optional<std::int64_t> seconds;     // resume after this long

  LANAI_FIELDS(action, iteration, iterations, seconds)
};

// From changeparam: one line in the syntax of maui.cfg.
struct SettingRequest {
  std::string line;

  LANAI_FIELDS(line)
};

// A sentence for the user that says what was done.
struct ControlResult {
  std::string result;

  LANAI_FIELDS(result)
};

// A rule of the resource manager's that Lanai does not apply.
struct UnappliedRuleReport {
  std::string name;       // for ACCEPTUNAPPLIED
  std::string kind;       // restriction, preference, unknown
  std::string setting;    // "queue workq has node_group_key = rack"
  std::string covers;     // the jobs that a restriction covers: "all jobs in queue workq"
  bool accepted = false;  // ACCEPTUNAPPLIED names the rule
  LANAI_FIELDS(name, kind, setting, covers, accepted)

  [[nodiscard]] bool blocks() const { return kind == "restriction" && !accepted; }
  [[nodiscard]] bool needs_attention() const { return kind != "preference" && !accepted; }
  [[nodiscard]] std::string line() const {
    const auto effect = blocks() ? "a restriction, which blocks " + covers + " until ACCEPTUNAPPLIED names it"
                                 : std::string{kind == "unknown" ? "not known to Lanai" : "a " + kind};
    return name + ": " + setting + "; " + effect + (accepted ? ", accepted" : "");
  }
};

// From lanai handover.
struct HandoverRequest {
  static constexpr bool may_omit_fields = true;
  std::string to;  // a standby's host or host:port; empty for any

  LANAI_FIELDS(to)
};

// One of the daemons that share a state through etcd.
struct DaemonReport {
  std::string name;  // host:port
  std::string role;  // leader, standby
  std::string version;
  bool is_this_daemon = false;
  std::int64_t lag_commits = 0;
  std::int64_t lag_seconds = 0;
  std::string obstacle;                  // why a standby could not take over; empty if it could
  std::string dashboard;                 // a URL, or empty
  std::vector<std::string> differences;  // the parameters in which its configuration differs from this daemon's

  LANAI_FIELDS(name, role, version, is_this_daemon, lag_commits, lag_seconds, obstacle, dashboard, differences)
};

// The report of `lanai status`, which any user may ask for.
struct StatusReport {
  std::string version;
  std::string mode;
  std::int64_t started = 0;  // when the daemon started
  bool stopped = false;
  bool manager_answers = false;  // the resource manager answers polls
  bool state_is_saved = false;
  std::int64_t iterations = 0;
  double iteration_seconds = 0;  // how long the last iteration took, apart from the poll
  Named<std::int64_t> nodes;     // the number in each state
  std::int64_t procs_up = 0;
  std::int64_t procs_active = 0;
  std::int64_t procs_reserved = 0;
  Named<std::int64_t> jobs;           // the number in each state
  double backlog = 0;                 // processor-seconds of the jobs that are idle or reserved
  std::int64_t longest_wait = 0;      // in seconds, among the jobs that are idle or reserved
  std::int64_t reservations = 0;      // standing and administrative
  std::vector<std::string> problems;  // empty while all is well
  std::vector<UnappliedRuleReport> unapplied_rules;
  std::string role;                   // leader, also for a daemon that runs alone, or standby
  std::vector<DaemonReport> daemons;  // empty without STATECFG, and while etcd does not answer
  double poll_seconds = 0;            // how long the last poll took; of several resource managers, the slowest one's
  RangeCounts start_ranges;           // how often the start ranges have held

  LANAI_FIELDS(version, mode, started, stopped, manager_answers, state_is_saved, iterations, iteration_seconds, nodes,
               procs_up, procs_active, procs_reserved, jobs, backlog, longest_wait, reservations, problems,
               unapplied_rules, role, daemons, poll_seconds, start_ranges)
};

// A request to a resource manager that failed.
struct ManagerFailure {
  std::int64_t at = 0;
  std::string request;
  std::string message;

  LANAI_FIELDS(at, request, message)
};

// The health of one resource manager.
struct ManagerReport {
  std::string name;
  std::string type;
  bool answers = false;
  std::vector<std::string> capabilities;  // the words of its Capabilities; empty until the first poll
  std::int64_t event_port = 0;
  std::int64_t reads = 0;                // the number of polls
  double read_seconds = 0;               // the time that those polls took in all
  double longest_read = 0;               // in seconds
  std::vector<ManagerFailure> failures;  // the last few

  LANAI_FIELDS(name, type, answers, LANAI_AS(capabilities, "abilities"), event_port, reads, read_seconds, longest_read,
               failures)
};

// The health of the allocation manager.
struct AmReport {
  std::string name;
  std::string type;
  std::string fault;         // why it cannot be reached; empty while it answers
  std::int64_t liens = 0;    // the number of liens: jobs for which it has set funds aside
  std::int64_t unsent = 0;   // charges and releases that it has not acknowledged
  std::int64_t refused = 0;  // charges and releases that it has refused
  std::string refusal;       // the message of the last refusal

  LANAI_FIELDS(name, type, fault, LANAI_AS(liens, "earmarks"), unsent, refused, refusal)
};

// The status, with what only administrators may see. The sums are since the daemon started, or since resetstats.
struct SchedulerReport {
  StatusReport status;
  std::string manager;  // this and the next six fields repeat the first entry of `managers`
  std::string manager_type;
  std::int64_t event_port = 0;
  std::int64_t reads = 0;
  double read_seconds = 0;
  double longest_read = 0;
  std::vector<ManagerFailure> failures;  // the last few
  double proc_seconds_up = 0;
  double proc_seconds_dedicated = 0;  // allocated to jobs
  std::int64_t preemptions = 0;
  double proc_seconds_preempted = 0;  // the work lost by preempted jobs that were requeued
  double least_utilization = 0;       // the lowest fraction of processors in use at any iteration, from 0 to 1
  std::int64_t least_utilized_iteration = 0;
  std::vector<ManagerReport> managers;
  std::vector<AmReport> allocation_managers;  // the allocation manager, if there is one

  LANAI_FIELDS(status, manager, manager_type, event_port, reads, read_seconds, longest_read, failures, proc_seconds_up,
               proc_seconds_dedicated, preemptions, proc_seconds_preempted, least_utilization, least_utilized_iteration,
               managers, LANAI_AS(allocation_managers, "banks"))
};

// An entry of the audit log, for `lanai changes`. See AuditRecord.
struct ChangeSummary {
  std::int64_t at = 0;
  std::string user;
  std::string host;
  std::string what;

  LANAI_FIELDS(at, user, host, what)
};

struct ChangeListing {
  std::vector<ChangeSummary> changes;

  LANAI_FIELDS(changes)
};

// A random name that the daemon picks when it starts. A client's MUNGE credential includes it, so that the credential
// cannot be replayed at another daemon.
struct Realm {
  std::string realm;
  std::string role;  // as in StatusReport

  LANAI_FIELDS(realm, role)
};

}  // namespace lanai
