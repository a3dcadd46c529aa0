// Writes and searches the events in history.db, which `lanai history` and the dashboard list. An event is one dated
// line about a job, a node, a reservation, an administrator's command or an alert. This also lists the stored alerts.
#pragma once

#include "protocol/history_report.hpp"
#include "storage/record_table.hpp"

namespace lanai::history {

inline constexpr std::string_view event_types = "job node reservation admin alert";

// An event to be written. Its string_views need only live until EventWriter::add() returns.
struct Event {
  Instant at;
  std::string_view type;                // one of event_types
  std::string_view kind;                // what happened: "started", "down", ...
  std::string_view about;               // the job's short id, the node, the reservation, or an alert's subject
  std::string_view user;                // the job's owner, or who gave the command
  std::string text;                     // the details, worded to follow `kind`
  std::vector<std::string_view> nodes;  // a search for any of these finds the event

  LANAI_FIELDS(at, type, kind, about, user, text, nodes)
};

class EventWriter {
 public:
  explicit EventWriter(const sqlite::Database& database);
  void add(const Event& event);

 private:
  sqlite::RecordWriter<Event> events_;
  sqlite::Statement link_node_;
};

// An event must match every member that is not empty.
struct EventQuery {
  std::string job;  // a job's id, or an array's for all of its jobs
  std::string user;
  std::string node;
  std::string type;
  Window time{{}, end_of_time};
  std::int64_t limit = 100;  // the most events to return
};

// The latest events that match, oldest first.
EventListing find_events(const sqlite::Database& database, EventQuery query);
// Up to `limit` alert instances: first those that are still raised, then the cleared ones, each group latest first.
AlertListing list_alert_instances(const sqlite::Database& database, std::int64_t limit);

}  // namespace lanai::history
