#include "storage/history/cluster_event_recorder.hpp"

#include <fmt/core.h>

#include <set>

#include "base/text.hpp"
#include "storage/history/past_job.hpp"

namespace lanai::history {
namespace {

constexpr std::string_view of_nodes = "node";
constexpr std::string_view of_reservations = "reservation";

std::string_view state_word(const Node& node) {
  if (node.in_service()) return "up";
  return node.state == NodeState::offline ? "offline" : "down";
}

// The numbers in a standing reservation's id change from day to day, so each period is identified by its end time.
std::string key_of(const Reservation& reservation) {
  return fmt::format("{} {}", to_epoch(reservation.window.end), reservation.key());
}

}  // namespace

ClusterEventRecorder::ClusterEventRecorder(const sqlite::Database& database)
    : events_{database},
      put_{database, "REPLACE INTO sightings (type, key, state) VALUES (?, ?, ?)"},
      drop_{database, "DELETE FROM sightings WHERE type = ? AND key = ?"},
      seen_{{std::string{of_nodes}, {}}, {std::string{of_reservations}, {}}} {
  sqlite::Statement rows{database, "SELECT type, key, state FROM sightings"};
  std::string type;
  std::string key;
  for (std::string state; rows.read(type, key, state);) seen_[type][key] = state;
}

void ClusterEventRecorder::record(const View& view, bool is_complete) {
  const auto& nodes = view.cluster().shared_nodes();
  if (nodes_.lock() != nodes) record_nodes(*nodes, view.plan().now, is_complete);
  if (is_complete) nodes_ = nodes;
  record_reservations(*view.plan().reservations, view.plan().now, is_complete);
}

void ClusterEventRecorder::record_nodes(const NodeList& nodes, Instant now, bool is_complete) {
  for (const auto& node : nodes) {
    const auto name = node.name.view();
    const auto state = state_word(node);
    const auto before = exchange_state(of_nodes, node.name.str(), state);
    if (before == state) continue;
    auto text = before.empty() ? fmt::format("{}, with {}", state, counted(node.configured.procs(), "processor"))
                               : "it was " + before;
    if (!node.note.empty()) text += "; its note says: " + node.note;
    events_.add({now, of_nodes, before.empty() ? "added" : state, name, "", std::move(text), {name}});
  }
  auto& seen = seen_.find(of_nodes)->second;
  if (!is_complete || seen.size() == nodes.size()) return;
  std::erase_if(seen, [&](const auto& entry) {
    const auto& [name, state] = entry;
    const auto index = nodes.find(Name{name});
    if (index && nodes[*index].name.view() == name) return false;
    events_.add({now, of_nodes, "removed", name, "", "it was " + state, {name}});
    drop_.run(of_nodes, name);
    return true;
  });
}

void ClusterEventRecorder::record_reservations(const Reservations& reservations, Instant now, bool is_complete) {
  std::set<std::string, std::less<>> present;
  for (const auto& each : reservations) {
    const std::string_view state = each.window.start <= now ? "began" : "planned";
    if (exchange_state(of_reservations, *present.insert(key_of(each)).first, state) == state) continue;
    std::vector<std::string_view> nodes;
    nodes.reserve(each.nodes.size());
    for (const auto& holding : each.nodes) nodes.push_back(holding.node.view());
    auto text = fmt::format("on {}{}{}", nodes.empty() ? "no node" : some_nodes(nodes),
                            each.window.start > now ? " from " + format_date(each.window.start) : "",
                            each.window.end < end_of_time ? " until " + format_date(each.window.end) : "");
    events_.add({now, of_reservations, state, each.key(), "", std::move(text), std::move(nodes)});
  }
  if (!is_complete) return;
  std::erase_if(seen_.find(of_reservations)->second, [&](const auto& entry) {
    if (present.contains(entry.first)) return false;
    const auto [end_text, name] = cut(entry.first, " ");
    const auto end = from_epoch(parse_integer(end_text).value_or(0));
    events_.add({std::min(end, now), of_reservations, end <= now ? "ended" : "released", name, "",
                 end <= now ? "at its time" : "before its end"});
    drop_.run(of_reservations, entry.first);
    return true;
  });
}

std::string ClusterEventRecorder::exchange_state(std::string_view type, const std::string& key,
                                                 std::string_view state) {
  auto before = std::exchange(seen_.find(type)->second[key], state);
  if (before != state) put_.run(type, key, state);
  return before;
}

}  // namespace lanai::history
