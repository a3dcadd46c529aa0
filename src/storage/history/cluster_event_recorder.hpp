// Turns the changes of nodes and reservations into events.
#pragma once

#include <map>

#include "explain/view.hpp"
#include "storage/history/events.hpp"

namespace lanai::history {

// If a transaction fails, it must be made anew.
class ClusterEventRecorder {
 public:
  explicit ClusterEventRecorder(const sqlite::Database& database);

  // Unless the View is whole, what it lacks is not taken to be gone.
  void record(const View& view, bool is_whole);

 private:
  using States = std::map<std::string, std::string, std::less<>>;

  void note_nodes(const NodeList& nodes, Instant now, bool is_whole);
  void note_reservations(const Reservations& reservations, Instant now, bool is_whole);
  // Returns the state that it had, which is empty for a new one.
  std::string exchange(std::string_view type, const std::string& key, std::string_view state);

  EventWriter events_;
  sqlite::Statement put_;
  sqlite::Statement drop_;
  std::map<std::string, States, std::less<>> seen_;  // by type
  std::weak_ptr<const NodeList> nodes_;              // of the last whole View
};

}  // namespace lanai::history
