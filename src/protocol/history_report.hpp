// What the daemon tells a command about the past, and about its own load.
#pragma once

#include <cstdint>

#include "base/record.hpp"

namespace lanai {

struct EventSummary {
  std::int64_t at = 0;
  std::string type;   // job, node, reservation, admin, alert
  std::string kind;   // started, down, ...
  std::string about;  // the job, node, reservation or alert
  std::string user;   // the job's owner, or who made the change
  std::string text;

  LANAI_FIELDS(at, type, kind, about, user, text)
};

struct EventListing {
  bool has_earlier = false;  // that match too
  std::vector<EventSummary> events;

  LANAI_FIELDS(has_earlier, events)
};

struct UsageRow {
  Named<std::string> by;
  std::int64_t jobs = 0;  // that ended
  std::int64_t failed = 0;
  double proc_seconds = 0;
  double cpu_seconds = 0;
  double wait_seconds = 0;  // of those that ended, in all

  LANAI_FIELDS(by, jobs, failed, proc_seconds, cpu_seconds, wait_seconds)
};

struct UsageReport {
  std::string from;  // the first and the last day
  std::string to;
  std::vector<UsageRow> rows;  // the largest first
  UsageRow total;

  LANAI_FIELDS(from, to, rows, total)
};

struct AlertSummary {
  std::int64_t number = 0;
  std::string alert;
  std::string about;
  std::string user;
  std::int64_t since = 0;
  std::optional<std::int64_t> cleared;
  std::string detail;

  LANAI_FIELDS(number, alert, about, user, since, cleared, detail)
};

struct AlertListing {
  std::vector<AlertSummary> episodes;  // those that have not cleared first, and then the latest first

  LANAI_FIELDS(episodes)
};

// A count's figures are for each whole period, and a time's for each occasion.
struct PerfmonRow {
  std::string name;
  bool in_seconds = false;
  double last = 0;
  double max = 0;
  double min = 0;
  double mean = 0;
  double total = 0;

  LANAI_FIELDS(name, in_seconds, last, max, min, mean, total)
};

struct PerfmonReport {
  bool running = false;
  std::int64_t since = 0;
  std::int64_t period = 0;
  std::int64_t periods = 0;      // that are over
  std::vector<PerfmonRow> rows;  // none if it has never run

  LANAI_FIELDS(running, since, period, periods, rows)
};

// For perfmon and the query log.
struct SwitchRequest {
  static constexpr bool may_omit_fields = true;

  std::string action;                   // start, stop
  std::optional<std::int64_t> seconds;  // perfmon's period, or how long to log
  std::string file;

  LANAI_FIELDS(action, seconds, file)
};

// A line of the query log.
struct LoggedQuery {
  std::int64_t at = 0;
  std::string user;
  std::string host;
  std::string command;  // these three as the caller gave them
  std::string options;
  std::string script;
  std::string request;
  std::int64_t status = 0;
  std::int64_t bytes = 0;
  double seconds = 0;

  LANAI_FIELDS(at, user, host, command, options, script, request, status, bytes, seconds)
};

// The first four are those of the caller that weighs most in it.
struct QueryRank {
  std::string user;
  std::string host;
  std::string command;
  std::string script;
  std::int64_t requests = 0;
  std::int64_t refused = 0;
  std::int64_t bytes = 0;
  double seconds = 0;

  LANAI_FIELDS(user, host, command, script, requests, refused, bytes, seconds)
};

struct QueryRanking {
  std::string file;
  bool running = false;
  std::int64_t first = 0;  // the times that it spans
  std::int64_t last = 0;
  std::int64_t requests = 0;
  std::vector<QueryRank> ranks;

  LANAI_FIELDS(file, running, first, last, requests, ranks)
};

}  // namespace lanai
