// Requests that steer jobs and the scheduler, their results, and the scheduler's health.
#pragma once

#include <cstdint>

#include "base/record.hpp"

namespace lanai {

struct QosRequest {
  std::string qos;
  std::vector<std::string> jobs;

  LANAI_FIELDS(qos, jobs)
};

struct CancelRequest {
  static constexpr bool may_omit_fields = true;
  std::vector<std::string> jobs;
  std::optional<std::int64_t> at_most;  // to cancel with this request; the others come back as `remaining`
  bool ignore_absent = false;           // a job that is unknown or has finished is no error
  LANAI_FIELDS(jobs, at_most, ignore_absent)
};

struct StartRequest {
  static constexpr bool may_omit_fields = true;

  std::string job;
  std::string nodes;  // expressions
  std::string partition;
  bool ignore_policies = false;
  bool ignore_reservations = false;
  bool only_clear = false;  // its deferral and failed starts

  LANAI_FIELDS(job, nodes, partition, ignore_policies, ignore_reservations, only_clear)
};

struct JobCommandRequest {
  std::string action;  // cancel, checkpoint, requeue, suspend, resume, hold, start
  std::vector<std::string> jobs;

  LANAI_FIELDS(action, jobs)
};

struct JobCommandOutcome {
  std::string id;
  std::string error;          // empty if it was carried out
  Named<std::int64_t> nodes;  // processors on each, after a start

  LANAI_FIELDS(id, error, nodes)
};

struct JobCommandReport {
  std::vector<JobCommandOutcome> jobs;
  std::vector<std::string> remaining;  // see CancelRequest::at_most
  LANAI_FIELDS(jobs, remaining)
};

struct ControlRequest {
  static constexpr bool may_omit_fields = true;

  std::string action;                      // stop, resume, shutdown, reset-statistics
  std::optional<std::int64_t> iteration;   // at which to stop
  std::optional<std::int64_t> iterations;  // after which to
  std::optional<std::int64_t> seconds;     // after which to resume

  LANAI_FIELDS(action, iteration, iterations, seconds)
};

struct SettingRequest {
  std::string line;

  LANAI_FIELDS(line)
};

struct ControlResult {
  std::string result;

  LANAI_FIELDS(result)
};

// A rule of the resource manager's that Lanai does not apply.
struct UnappliedRuleReport {
  std::string name;     // for ACCEPTUNAPPLIED
  std::string kind;     // restriction, preference, unknown
  std::string setting;  // "queue workq has node_group_key = rack"
  std::string covers;   // of a restriction: "all jobs in queue workq"
  bool accepted = false;
  LANAI_FIELDS(name, kind, setting, covers, accepted)

  [[nodiscard]] bool blocks() const { return kind == "restriction" && !accepted; }
  [[nodiscard]] bool needs_attention() const { return kind != "preference" && !accepted; }
  [[nodiscard]] std::string line() const {
    const auto effect = blocks() ? "a restriction, which blocks " + covers + " until ACCEPTUNAPPLIED names it"
                                 : std::string{kind == "unknown" ? "not known to Lanai" : "a " + kind};
    return name + ": " + setting + "; " + effect + (accepted ? ", accepted" : "");
  }
};

struct StatusReport {
  std::string version;
  std::string mode;
  std::int64_t started = 0;
  bool stopped = false;
  bool manager_answers = false;
  bool state_is_saved = false;
  std::int64_t iterations = 0;
  double iteration_seconds = 0;  // of the last, apart from the read
  Named<std::int64_t> nodes;     // by state
  std::int64_t procs_up = 0;
  std::int64_t procs_active = 0;
  std::int64_t procs_reserved = 0;
  Named<std::int64_t> jobs;           // by state
  double backlog = 0;                 // processor-seconds of the jobs that are idle or reserved
  std::int64_t longest_wait = 0;      // of those
  std::int64_t reservations = 0;      // standing and administrative
  std::vector<std::string> problems;  // empty while all is well
  std::vector<UnappliedRuleReport> unapplied_rules;

  LANAI_FIELDS(version, mode, started, stopped, manager_answers, state_is_saved, iterations, iteration_seconds, nodes,
               procs_up, procs_active, procs_reserved, jobs, backlog, longest_wait, reservations, problems,
               unapplied_rules)
};

struct ManagerFailure {
  std::int64_t at = 0;
  std::string request;
  std::string message;

  LANAI_FIELDS(at, request, message)
};

struct ManagerReport {
  std::string name;
  std::string type;
  bool answers = false;
  std::vector<std::string> abilities;  // empty until it has been read
  std::int64_t event_port = 0;
  std::int64_t reads = 0;
  double read_seconds = 0;
  double longest_read = 0;
  std::vector<ManagerFailure> failures;  // the last few

  LANAI_FIELDS(name, type, answers, abilities, event_port, reads, read_seconds, longest_read, failures)
};

struct AmReport {
  std::string name;
  std::string type;
  std::string fault;          // empty while it answers
  std::int64_t earmarks = 0;  // jobs for which it has set funds aside
  std::int64_t unsent = 0;    // charges and releases
  std::int64_t refused = 0;   // of those
  std::string refusal;        // the last

  LANAI_FIELDS(name, type, fault, earmarks, unsent, refused, refusal)
};

// What only administrators see besides. The sums are since the start, or since resetstats.
struct SchedulerReport {
  StatusReport status;
  std::string manager;  // this and the next six are of the first
  std::string manager_type;
  std::int64_t event_port = 0;
  std::int64_t reads = 0;
  double read_seconds = 0;
  double longest_read = 0;
  std::vector<ManagerFailure> failures;  // the last few
  double proc_seconds_up = 0;
  double proc_seconds_dedicated = 0;
  std::int64_t preemptions = 0;
  double proc_seconds_preempted = 0;
  double least_utilization = 0;  // from 0 to 1
  std::int64_t least_utilized_iteration = 0;
  std::vector<ManagerReport> managers;
  std::vector<AmReport> banks;  // one or none

  LANAI_FIELDS(status, manager, manager_type, event_port, reads, read_seconds, longest_read, failures, proc_seconds_up,
               proc_seconds_dedicated, preemptions, proc_seconds_preempted, least_utilization, least_utilized_iteration,
               managers, banks)
};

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

// A credential names it, and so is good at no other daemon.
struct Realm {
  std::string realm;

  LANAI_FIELDS(realm)
};

}  // namespace lanai
