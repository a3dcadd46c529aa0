// A cell is Grid Engine's word for a cluster. Cell holds its configuration as qhost and qconf show it: hosts, queues,
// consumable resources and parallel environments. A "queue instance" is one queue on one host, written queue@host.
#pragma once

#include <map>
#include <set>

#include "gridengine/commands.hpp"
#include "model/snapshot.hpp"

namespace lanai::gridengine {

// A resource that jobs use up, and how it maps to the model.
struct Consumable {
  Name on_hosts;              // its name as a node resource; empty if no host counts it
  Name in_pool;               // its name as a cluster-wide resource; empty if it is not counted globally
  bool per_job = false;       // a request is for the whole job; if false, for each slot
  bool is_size = false;       // Grid Engine gives its amounts in bytes
  bool is_exclusive = false;  // requesting it gives the job its hosts to itself
  double default_amount = 0;  // the amount that a job uses if it requests none

  // Converts an amount to the units of the model's resource `name`, which is `on_hosts` or `in_pool`. A size is
  // converted from bytes to megabytes, unless it is the nodes' memory.
  [[nodiscard]] double scaled(Name name, double amount) const;
};

// A queue as a whole, across its hosts.
struct ClusterQueue {
  std::int64_t sequence_number = 0;  // seq_no: lower numbers are preferred
  Words complex_value_overrides;     // the hosts and host groups whose complex_values replace the queue's
};

struct Cell {
  // Runs qhost and qconf. Throws Error.
  explicit Cell(const Commands& commands);

  // Rounds a requested run time up to the next of `time_limits`, or to just over the largest. Times that suit the same
  // queues thus become equal, and their jobs can share one cached qselect result.
  [[nodiscard]] Seconds round_up_to_time_limit(Seconds asked) const;

  std::map<std::string, Consumable, std::less<>> consumables;
  std::set<std::string, std::less<>> load_values;  // names of measured values that vary, which qselect cannot match
  std::set<Seconds> time_limits;                   // every h_rt and s_rt of any queue or host
  std::set<Name> rerunning_queues;                 // the queues whose jobs are rerunnable by default
  std::map<std::string, std::string, std::less<>> allocation_rules;  // by parallel environment
  std::vector<Node> nodes;
  std::vector<NodeLoad> loads;  // one for each of `nodes`
  std::vector<Queue> queues;
  std::set<std::string, std::less<>>
      closed_instances;  // queue instances in a worse state than another on their host; they get no jobs
  std::map<Name, ClusterQueue> cluster_queues;
  std::map<std::string, Amount, std::less<>> instance_slots;  // slots, by queue instance
  ManagerInfo manager_info;
  // The hosts and queues on which an interrupted start has left lanai_pass or lanai_slots (see gate.hpp). The poll
  // removes those values.
  Words hosts_with_open_gate;
  std::vector<Name> queues_with_pass;  // likewise
  std::vector<std::string> warnings;
};

// Parses a time since 1970, in seconds or, as Univa Grid Engine writes it, in milliseconds. Nullopt if malformed.
std::optional<Instant> read_time(std::string_view text);

// Parses a number with an optional multiplier, where 1G is 2^30 and 1g is 10^9. Nullopt if malformed or negative.
std::optional<double> read_number(std::string_view text);

}  // namespace lanai::gridengine
