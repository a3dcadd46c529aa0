// Questions about what has not happened yet, and their answers.
#pragma once

#include "protocol/job_report.hpp"

namespace lanai {

// A Setting, as the command has read it from a file.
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

struct WhatIfRequest {
  static constexpr bool may_omit_fields = true;

  bool replaces_config = false;  // by these settings
  std::vector<ProposedSetting> settings;
  std::vector<std::string> lines;     // as for changeparam
  std::string down;                   // node expressions
  std::string maintenance;            // likewise
  std::optional<std::int64_t> start;  // of those two; by default now, and without end
  std::optional<std::int64_t> end;
  bool by_expectation = false;  // jobs run for their expected times, and not their walltimes

  LANAI_FIELDS(replaces_config, settings, lines, down, maintenance, start, end, by_expectation)
};

// A start is null if it does not come within the horizon.
struct MovedJob {
  std::string id;
  std::string user;
  std::int64_t procs = 0;
  std::optional<std::int64_t> start;
  std::optional<std::int64_t> new_start;
  std::int64_t shift = 0;  // later is more; with a null start, it is a bound, or 0 if the report is whole

  LANAI_FIELDS(id, user, procs, start, new_start, shift)
};

struct MovedUser {
  std::string user;
  std::int64_t jobs = 0;  // that wait
  std::int64_t sooner = 0;
  std::int64_t later = 0;
  std::int64_t never = 0;  // of the later ones
  double mean_shift = 0;   // over all but those
  std::int64_t worst_shift = 0;

  LANAI_FIELDS(user, jobs, sooner, later, never, mean_shift, worst_shift)
};

struct InterruptedJob {
  std::string id;
  std::string user;
  std::int64_t at = 0;
  std::string fate;  // requeued, suspended, checkpointed or cancelled
  std::optional<std::int64_t> restart;

  LANAI_FIELDS(id, user, at, fate, restart)
};

struct WhatIfReport {
  std::int64_t horizon = 0;  // up to which both futures were followed
  bool is_whole = false;     // no job would start after it in either
  MovedUser all;
  std::vector<MovedUser> users;  // these two have only those that move, and the most delayed first
  std::vector<MovedJob> jobs;
  std::vector<InterruptedJob> interrupted;  // that otherwise would not be

  LANAI_FIELDS(horizon, is_whole, all, users, jobs, interrupted)
};

// A change to a request.
struct Alternative {
  std::string change;  // "walltime=3:40:00", "2 nodes"
  std::int64_t walltime = 0;
  std::int64_t procs = 0;
  std::int64_t start = 0;

  LANAI_FIELDS(change, walltime, procs, start)
};

struct RequestOutlook {
  StartEstimate estimate;
  std::vector<Alternative> sooner;

  LANAI_FIELDS(estimate, sooner)
};

}  // namespace lanai
