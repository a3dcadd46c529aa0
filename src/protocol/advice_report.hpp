// The requests and reports of `lanai whatif` and `showstart -l`, which forecast the schedule under a change that has
// not been made. Their fields are the public JSON of docs/api.md. A time is in seconds since 1970, and a duration or a
// shift is in seconds.
#pragma once

#include "protocol/job_report.hpp"

namespace lanai {

// A Setting (config/setting.hpp) that the command has read from a proposed maui.cfg.
struct ProposedSetting {
  std::string name;
  std::string index;
  std::string attribute;
  std::string qualifier;
  std::string value;
  std::string label;
  std::string misspelling;

  LANAI_FIELDS(name, index, attribute, qualifier, value, label, misspelling)
};

// The change to evaluate: another configuration, or nodes out of service.
struct WhatIfRequest {
  static constexpr bool may_omit_fields = true;

  bool replaces_config = false;  // `settings` take the place of the whole configuration
  std::vector<ProposedSetting> settings;
  std::vector<std::string> lines;     // settings to change, written as for changeparam
  std::string down;                   // expressions for the nodes that fail
  std::string maintenance;            // expressions for the nodes that are reserved for maintenance
  std::optional<std::int64_t> start;  // of `down` and `maintenance`; null for now
  std::optional<std::int64_t> end;    // null for no end
  bool by_expectation = false;        // jobs run for their predicted times, and not for their walltimes

  LANAI_FIELDS(replaces_config, settings, lines, down, maintenance, start, end, by_expectation)
};

// A waiting job whose start the change would move. A start is null if it would come after WhatIfReport::horizon.
struct MovedJob {
  std::string id;
  std::string user;
  std::int64_t procs = 0;
  std::optional<std::int64_t> start;      // without the change
  std::optional<std::int64_t> new_start;  // with the change
  // new_start - start. If either is null, the true shift is unknown: this is then only a bound on it, or 0 if
  // WhatIfReport::is_whole.
  std::int64_t shift = 0;

  LANAI_FIELDS(id, user, procs, start, new_start, shift)
};

// How the change would move the starts of one user's waiting jobs.
struct MovedUser {
  std::string user;
  std::int64_t jobs = 0;    // waiting
  std::int64_t sooner = 0;  // jobs that would start sooner
  std::int64_t later = 0;   // jobs that would start later
  std::int64_t never = 0;   // those of the `later` jobs that would never start
  double mean_shift = 0;    // over all the jobs but those that would never start; positive is later
  std::int64_t worst_shift = 0;

  LANAI_FIELDS(user, jobs, sooner, later, never, mean_shift, worst_shift)
};

// A job that would be preempted or lose its nodes.
struct InterruptedJob {
  std::string id;
  std::string user;
  std::int64_t at = 0;
  std::string fate;                     // requeued, suspended, checkpointed or cancelled
  std::optional<std::int64_t> restart;  // when it would start again; null if not within the horizon

  LANAI_FIELDS(id, user, at, fate, restart)
};

// Compares two forecasts, one with the change and one without.
struct WhatIfReport {
  std::int64_t horizon = 0;                 // the time up to which both forecasts were run
  bool is_whole = false;                    // in neither forecast would a job start after the horizon
  MovedUser all;                            // the totals of all users
  std::vector<MovedUser> users;             // only those with a job that moves, the most delayed first
  std::vector<MovedJob> jobs;               // only those that move, the most delayed first
  std::vector<InterruptedJob> interrupted;  // only those that would not be interrupted without the change

  LANAI_FIELDS(horizon, is_whole, all, users, jobs, interrupted)
};

// A smaller or shorter form of a job's request, and when that would start.
struct Alternative {
  std::string change;  // "walltime=3:40:00", "2 nodes"
  std::int64_t walltime = 0;
  std::int64_t procs = 0;
  std::int64_t start = 0;

  LANAI_FIELDS(change, walltime, procs, start)
};

// When a job that has not been submitted would start, and the changes that would make it start sooner.
struct RequestOutlook {
  StartEstimate estimate;
  std::vector<Alternative> sooner;
  std::string queue;                  // in which the job would wait; empty if that is not known
  bool is_routed = false;             // the server would choose that queue, and not the request
  std::vector<std::string> defaults;  // the resources that the server would add: "walltime=01:00:00"

  LANAI_FIELDS(estimate, sooner, LANAI_AS(queue, "class"), is_routed, defaults)
};

}  // namespace lanai
