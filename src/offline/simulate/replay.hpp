// Replays a job log through the daemon's own scheduling pass, under virtual time that jumps from event to event.
// `lanai simulate` and `lanai tune` use it to see when each job would have started under a configuration.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <vector>

#include "config/simulation_config.hpp"
#include "offline/simulate/replay_cluster.hpp"
#include "sched/ranges/range_learner.hpp"

namespace lanai {
struct Config;
}

namespace lanai::simulate {

// When and for how long a job ran in the replay.
struct JobOutcome {
  const TraceJob* job = nullptr;  // points into the Trace
  Instant submitted;
  Instant started;  // the last start, if the job was requeued
  Seconds run{};
  Seconds suspended{};  // total time spent suspended, which counts as waiting
  Amount procs = 0;
  bool backfilled = false;
  std::vector<Window> suspensions;  // their lengths add up to `suspended`
  Amount gpus = 0;
  Credentials granted;                    // with the QOS and account that the pass gave the job
  std::optional<StartRange> start_range;  // as showstart would have shown it when the job began to wait

  [[nodiscard]] Seconds wait() const { return started - submitted + suspended; }
  [[nodiscard]] Instant end() const { return started + run + suspended; }
};

struct Replay {
  std::vector<JobOutcome> outcomes;  // of the jobs that ran, in order of arrival
  DroppedJobs dropped;               // includes the jobs dropped while the log was read
  std::int64_t passes = 0;
  std::int64_t preemptions = 0;
  std::optional<Seconds> time_off;  // hosts x time switched off, up to the last start; nullopt without power saving
  std::optional<RangeCounts> start_ranges;  // nullopt unless they were asked for
};

// Start ranges do not affect the schedule, and learning them takes time.
enum class Ranges : bool { skipped, learned };

// Called periodically with the number of the log's jobs that have been started or dropped.
using Progress = std::function<void(std::size_t)>;

// At each event time, jobs end first, then new jobs arrive, and then a pass runs, if any job is waiting or suspended.
// `arrivals` chooses between the recorded submit times and a queue of constant depth. Throws Error if jobs would still
// be waiting near `end_of_time`.
Replay replay(const Trace& trace, const ReplayCluster& cluster, const Config& config, Arrivals arrivals,
              Ranges ranges = Ranges::skipped, const Progress& progress = {});

}  // namespace lanai::simulate
