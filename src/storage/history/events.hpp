// Events and alerts' episodes: adding one, and searching them.
#pragma once

#include <span>

#include "protocol/history_report.hpp"
#include "storage/sqlite.hpp"

namespace lanai::history {

inline constexpr std::string_view event_types = "job node reservation admin alert";

// As an EventSummary, with the nodes by which it can be found.
struct Event {
  Instant at;
  std::string_view type;
  std::string_view kind;
  std::string_view about;
  std::string_view user;
  std::string text;
  std::vector<std::string_view> nodes;
};

class EventWriter {
 public:
  explicit EventWriter(const sqlite::Database& database);
  void add(const Event& event);

 private:
  sqlite::Statement insert_;
  sqlite::Statement link_;
};

// What is empty leaves out nothing.
struct EventQuery {
  std::string job;  // or a whole array
  std::string user;
  std::string node;
  std::string type;
  Window time{{}, end_of_time};
  std::int64_t most = 100;
};

// The latest that match, in order of time.
EventListing find_events(const sqlite::Database& database, EventQuery query);
// Those that have not cleared, and then the others, up to `most` in all.
AlertListing list_episodes(const sqlite::Database& database, std::int64_t most);

}  // namespace lanai::history
