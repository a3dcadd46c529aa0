// ClusterEventRecorder writes the events of nodes (added, down, ...) and of reservations (planned, began, ...) to
// history.db, by comparing each View (the record of one pass) with the states that it last saw and stored. It is a part
// of EventRecorder.
#pragma once

#include <map>

#include "explain/view.hpp"
#include "storage/history/events.hpp"

namespace lanai::history {

// If the transaction around a call fails, discard the object, as its cache no longer matches the database.
class ClusterEventRecorder {
 public:
  explicit ClusterEventRecorder(const sqlite::Database& database);

  // `is_complete` says that every resource manager has been polled. Only then does a node or a reservation that is
  // missing from the View count as gone.
  void record(const View& view, bool is_complete);

 private:
  using States = std::map<std::string, std::string, std::less<>>;  // by the node's name or the reservation's key

  void record_nodes(const NodeList& nodes, Instant now, bool is_complete);
  void record_reservations(const Reservations& reservations, Instant now, bool is_complete);
  // Stores a node's or a reservation's state. Returns its previous state, or empty if it is new.
  std::string exchange_state(std::string_view type, const std::string& key, std::string_view state);

  EventWriter events_;
  sqlite::Statement put_;
  sqlite::Statement drop_;
  std::map<std::string, States, std::less<>> seen_;  // by type: "node" or "reservation"
  std::weak_ptr<const NodeList> nodes_;              // of the last complete View, to skip an unchanged list
};

}  // namespace lanai::history
