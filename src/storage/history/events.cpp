#include "storage/history/events.hpp"

#include <fmt/core.h>

#include "base/pattern.hpp"
#include "base/text.hpp"
#include "model/job_id.hpp"

namespace lanai::history {
namespace {

std::string node_key(std::string_view node) { return lower(short_host_name(node)); }

// It names the index to walk, so that the time is that of the answer, and not of the history.
std::string search_for(const EventQuery& query) {
  std::string_view source = "events e INDEXED BY events_by_time";
  std::string_view order = "e.at DESC, e.number DESC";
  std::string tests = "e.at >= ?1 AND e.at < ?2";
  const bool is_rare = !query.type.empty() && query.type != "job";
  if (is_rare) source = "events e INDEXED BY rare_events";
  if (!query.user.empty()) source = "events e INDEXED BY events_by_user";
  if (!query.job.empty()) {
    source = "events e INDEXED BY events_by_subject";
    // After a bracket comes a backslash.
    tests += query.job.ends_with("[]") ? " AND e.about > rtrim(?4, ']') AND e.about < rtrim(?4, '[]') || '\\'"
                                       : " AND e.about = ?4";
    tests += " AND e.type IN ('job', 'alert')";
    if (!query.node.empty()) tests += " AND EXISTS (SELECT 1 FROM event_nodes WHERE event = e.number AND node = ?6)";
  } else if (!query.node.empty()) {
    source = "event_nodes n CROSS JOIN events e ON e.number = n.event";
    order = "n.at DESC, n.event DESC";
    tests = "n.node = ?6 AND n.at >= ?1 AND n.at < ?2";
  }
  if (!query.user.empty()) tests += " AND e.user = ?5";
  if (!query.type.empty()) tests += is_rare ? " AND e.type != 'job' AND e.type = ?7" : " AND e.type = ?7";
  return fmt::format("SELECT e.at, e.type, e.kind, e.about, e.user, e.text FROM {} WHERE {} ORDER BY {} LIMIT ?3",
                     source, tests, order);
}

EventListing search(const sqlite::Database& database, const EventQuery& query) {
  sqlite::Statement rows{database, search_for(query)};
  const auto node = node_key(query.node);
  rows.bind(query.time.start, query.time.end, query.most + 1, query.job, query.user, node, query.type);
  EventListing listing;
  for (EventSummary event; rows.read(event.at, event.type, event.kind, event.about, event.user, event.text);) {
    for (auto* text : {&event.about, &event.user, &event.text}) *text = printable(*text);
    listing.events.push_back(event);
  }
  listing.has_earlier = std::ssize(listing.events) > query.most;
  if (listing.has_earlier) listing.events.pop_back();
  std::ranges::reverse(listing.events);
  return listing;
}

}  // namespace

EventWriter::EventWriter(const sqlite::Database& database)
    : insert_{database, "INSERT INTO events VALUES (NULL, ?, ?, ?, ?, ?, ?)"},
      link_{database, "INSERT OR IGNORE INTO event_nodes VALUES (?, ?, last_insert_rowid())"} {}

void EventWriter::add(const Event& event) {
  insert_.run(event.at, event.type, event.kind, event.about, event.user, event.text);
  for (const auto node : event.nodes) link_.run(node_key(node), event.at);
}

EventListing find_events(const sqlite::Database& database, EventQuery query) {
  query.job = short_job_id(query.job);
  if (auto listing = search(database, query); !listing.events.empty() || !parse_integer(query.job)) return listing;
  query.job += "[]";
  return search(database, query);
}

AlertListing list_episodes(const sqlite::Database& database, std::int64_t most) {
  AlertListing listing;
  for (const auto* which : {"IS NULL", "IS NOT NULL"}) {
    sqlite::Statement rows{
        database,
        fmt::format("SELECT * FROM episodes WHERE cleared {} ORDER BY cleared DESC, number DESC LIMIT ?", which)};
    rows.bind(most - std::ssize(listing.episodes));
    for (AlertSummary each;
         rows.read(each.number, each.alert, each.about, each.user, each.since, each.cleared, each.detail);)
      listing.episodes.push_back(each);
  }
  return listing;
}

}  // namespace lanai::history
