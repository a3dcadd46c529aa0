// How a Grid Engine cell is set up: its hosts and their queues, its consumables and its parallel environments.
#pragma once

#include <map>
#include <set>

#include "gridengine/commands.hpp"
#include "model/snapshot.hpp"

namespace lanai::gridengine {

struct Consumable {
  Name on_hosts;  // the model's names for it; each is empty where it is not counted
  Name in_pool;
  bool per_job = false;  // else per slot
  bool is_size = false;
  bool is_exclusive = false;
  double usual = 0;  // what a job takes that does not ask

  // In the model's units, under one of those names.
  [[nodiscard]] double scaled(Name name, double amount) const;
};

struct ClusterQueue {
  std::int64_t sequence_number = 0;
  Words places_with_own_values;  // the hosts and host groups whose complex_values replace the queue's
};

struct Cell {
  // Throws Error.
  explicit Cell(const Commands& commands);

  // One time stands for all that suit the same queues.
  [[nodiscard]] Seconds like_time(Seconds asked) const;

  std::map<std::string, Consumable, std::less<>> consumables;
  std::set<std::string, std::less<>> load_values;  // that change, and that qselect therefore finds nowhere
  std::set<Seconds> time_limits;                   // all that any queue or host has
  std::set<Name> rerunning_queues;                 // whose jobs may be run again unless they say otherwise
  std::map<std::string, std::string, std::less<>> allocation_rules;  // by parallel environment
  std::vector<Node> nodes;
  std::vector<NodeLoad> loads;
  std::vector<Queue> queues;
  std::set<std::string, std::less<>> closed;  // queue@host, where its host has another queue that is open
  std::map<Name, ClusterQueue> cluster_queues;
  std::map<std::string, Amount, std::less<>> instance_slots;  // by queue@host
  ManagerInfo management;
  Words open_gates;                    // the hosts on which a start was broken off
  std::vector<Name> queues_with_pass;  // likewise
  std::vector<std::string> warnings;
};

// Since 1970: in seconds, or as Univa Grid Engine has it, in milliseconds.
std::optional<Instant> read_time(std::string_view text);

// 1G is 2^30 and 1g is 10^9.
std::optional<double> read_number(std::string_view text);

}  // namespace lanai::gridengine
