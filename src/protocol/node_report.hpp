// What the daemon tells a command about nodes. Sizes are in bytes.
#pragma once

#include <cstdint>

#include "base/record.hpp"

namespace lanai {

// A reservation's part of one node.
struct NodeReservation {
  std::string id;
  std::string kind;  // job, standing, administrative
  std::int64_t tasks = 0;
  std::int64_t start = 0;
  std::optional<std::int64_t> end;

  LANAI_FIELDS(id, kind, tasks, start, end)
};

struct NodeSummary {
  std::string name;
  std::string state;  // Idle, Running, Busy, Draining, Drained, Down
  std::int64_t since = 0;
  Named<std::int64_t> configured;
  Named<std::int64_t> dedicated;
  Named<std::int64_t> utilized;
  std::string opsys;
  std::string arch;
  std::string partition;
  double speed = 1;
  double load = 0;
  std::int64_t frame = 0;
  std::int64_t slot = 0;
  std::vector<std::string> features;
  Named<std::int64_t> classes;  // those that it serves, with the processors that each one's jobs have
  std::int64_t total_time = 0;  // for which it has been watched
  std::int64_t up_time = 0;
  std::int64_t active_time = 0;
  std::vector<std::string> jobs;
  std::vector<NodeReservation> reservations;
  std::vector<std::string> alerts;
  std::string manager;

  LANAI_FIELDS(name, state, since, configured, dedicated, utilized, opsys, arch, partition, speed, load, frame, slot,
               features, classes, total_time, up_time, active_time, jobs, reservations, alerts, manager)
};

struct NodeListing {
  std::string manager;
  std::vector<std::string> open_partitions;  // to every job
  std::string default_partition;
  std::vector<NodeSummary> nodes;

  LANAI_FIELDS(manager, open_partitions, default_partition, nodes)
};

struct BackfillWindow {
  std::int64_t procs = 0;
  std::int64_t nodes = 0;
  std::optional<std::int64_t> duration;  // none for no limit

  LANAI_FIELDS(procs, nodes, duration)
};

struct PartitionWindows {
  std::string name;
  std::vector<BackfillWindow> windows;

  LANAI_FIELDS(name, windows)
};

struct NodeWindows {
  std::string name;
  Named<std::int64_t> configured;
  std::vector<BackfillWindow> windows;
  std::string obstacle;  // what ends the first of them, or why there is none

  LANAI_FIELDS(name, configured, windows, obstacle)
};

struct BackfillReport {
  std::vector<BackfillWindow> windows;       // the widest first
  std::vector<PartitionWindows> partitions;  // only if there are several
  std::vector<NodeWindows> nodes;            // only on request

  LANAI_FIELDS(windows, partitions, nodes)
};

}  // namespace lanai
