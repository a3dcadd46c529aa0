// Drives the daemon's own pass through a log, from event to event, under virtual time.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <vector>

#include "config/config.hpp"
#include "offline/simulate/replay_cluster.hpp"

namespace lanai::simulate {

// What became of a job that ran.
struct JobOutcome {
  const TraceJob* job = nullptr;
  Instant submitted;
  Instant started;  // for the last time
  Seconds run{};
  Seconds suspended{};
  Amount procs = 0;
  bool backfilled = false;

  [[nodiscard]] Seconds wait() const { return started - submitted + suspended; }
  [[nodiscard]] Instant end() const { return started + run + suspended; }
};

struct Replay {
  std::vector<JobOutcome> fates;  // in order of arrival; they point into the Trace
  Dropped dropped;                // the log's own too
  std::int64_t passes = 0;
  std::int64_t preemptions = 0;
};

// Told now and then how many of the log's jobs have been dealt with.
using Progress = std::function<void(std::size_t)>;

// At each instant at which anything happens: ends, then arrivals, then one pass.
Replay replay(const Trace& trace, const ReplayCluster& testbed, const Config& config, Arrivals arrivals,
              const Progress& progress = {});

}  // namespace lanai::simulate
