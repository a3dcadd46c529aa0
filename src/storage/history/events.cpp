#include "storage/history/events.hpp"

#include <fmt/core.h>

#include "base/pattern.hpp"
#include "base/text.hpp"
#include "model/job_id.hpp"

namespace lanai::history {
namespace {

std::string node_key(std::string_view node) { return lower(short_host_name(node)); }

const sqlite::Table<Event> events_to_write{{.name = "events", .columns = {{"nodes", sqlite::no_column}}}};
const sqlite::Table<EventSummary> events_to_list{{.name = "events"}};
const sqlite::Table<AlertSummary> alerts_to_list{{.name = "episodes"}};

// Forces the index to use, so that the query's time depends on the rows returned and not on the history's size.
// Parameters: 1 and 2 are the time span, 3 the limit, 4 the job, 5 the user, 6 the node and 7 the type.
sqlite::RecordReader<EventSummary> event_reader_for(const sqlite::Database& database, const EventQuery& query) {
  std::string_view source = "events INDEXED BY events_by_time";
  std::string_view order = "events.at DESC, number DESC";
  std::string tests = "events.at >= ?1 AND events.at < ?2";
  const bool is_rare = !query.type.empty() && query.type != "job";
  if (is_rare) source = "events INDEXED BY rare_events";
  if (!query.user.empty()) source = "events INDEXED BY events_by_user";
  if (!query.job.empty()) {
    source = "events INDEXED BY events_by_subject";
    // The ids of the array 7[] sort between "7[" and "7\", as the backslash follows the bracket in ASCII.
    tests += query.job.ends_with("[]") ? " AND about > rtrim(?4, ']') AND about < rtrim(?4, '[]') || '\\'"
                                       : " AND about = ?4";
    tests += " AND type IN ('job', 'alert')";
    if (!query.node.empty()) tests += " AND EXISTS (SELECT 1 FROM event_nodes WHERE event = number AND node = ?6)";
  } else if (!query.node.empty()) {
    source = "event_nodes n CROSS JOIN events ON number = n.event";
    order = "n.at DESC, n.event DESC";
    tests = "n.node = ?6 AND n.at >= ?1 AND n.at < ?2";
  }
  if (!query.user.empty()) tests += " AND user = ?5";
  if (!query.type.empty()) tests += is_rare ? " AND type != 'job' AND type = ?7" : " AND type = ?7";
  return {database, events_to_list, fmt::format("WHERE {} ORDER BY {} LIMIT ?3", tests, order), source};
}

EventListing search(const sqlite::Database& database, const EventQuery& query) {
  auto rows = event_reader_for(database, query);
  const auto node = node_key(query.node);
  rows.bind(query.time.start, query.time.end, query.limit + 1, query.job, query.user, node, query.type);
  EventListing listing;
  while (auto event = rows.next()) {
    for (auto* text : {&event->about, &event->user, &event->text}) *text = printable(*text);
    listing.events.push_back(std::move(*event));
  }
  listing.has_earlier = std::ssize(listing.events) > query.limit;
  if (listing.has_earlier) listing.events.pop_back();
  std::ranges::reverse(listing.events);
  return listing;
}

}  // namespace

EventWriter::EventWriter(const sqlite::Database& database)
    : events_{database, events_to_write},
      link_node_{database, "INSERT OR IGNORE INTO event_nodes (node, at, event) VALUES (?, ?, last_insert_rowid())"} {}

void EventWriter::add(const Event& event) {
  events_.write(event);
  for (const auto node : event.nodes) link_node_.run(node_key(node), event.at);
}

EventListing find_events(const sqlite::Database& database, EventQuery query) {
  query.job = short_job_id(query.job);
  if (auto listing = search(database, query); !listing.events.empty() || !parse_integer(query.job)) return listing;
  query.job += "[]";  // a bare number that matches no job may be an array's
  return search(database, query);
}

AlertListing list_alert_instances(const sqlite::Database& database, std::int64_t limit) {
  AlertListing listing;
  for (const auto* which : {"IS NULL", "IS NOT NULL"}) {
    sqlite::RecordReader rows{database, alerts_to_list,
                              fmt::format("WHERE cleared {} ORDER BY cleared DESC, number DESC LIMIT ?", which)};
    rows.bind(limit - std::ssize(listing.episodes));
    while (auto instance = rows.next()) listing.episodes.push_back(std::move(*instance));
  }
  return listing;
}

}  // namespace lanai::history
