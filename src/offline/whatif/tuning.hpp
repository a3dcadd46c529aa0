// The search behind `lanai tune`. It replays a workload log under different backfill settings and priority weights, to
// find those with the lowest mean bounded slowdown. The settings are fitted on the first two thirds of the jobs and
// then judged on the rest.
#pragma once

#include <functional>

#include "base/record.hpp"
#include "offline/simulate/simulation.hpp"

namespace lanai::advise {

// (parameter, value) pairs to set in maui.cfg.
using Proposal = Named<std::string>;

struct Tuning {
  std::size_t fitted_jobs = 0;    // how many jobs, from the start of the log, the search used
  Instant split;                  // when the first of the remaining, later jobs was submitted
  std::size_t tried = 0;          // how many configurations were replayed
  Proposal best;                  // best on the earlier jobs; empty if the present settings were best
  simulate::Statistics present;   // of the later jobs, under the present settings
  simulate::Statistics proposed;  // of the later jobs, under `best`
  std::string objection;          // why `best` is not recommended; empty if it is
};

// Receives the name of the current step, and how many of that step's replays have finished. Called from any thread, but
// never from two at once.
using TuningProgress = std::function<void(std::string_view, std::size_t done, std::size_t all)>;

// Never proposes to change a limit, a fairshare target or a credential's priority, nor any setting that has an
// exceeded_tolerance(). Throws Error if the log has fewer
// than 100 jobs, or cannot be split and replayed.
Tuning tune(const Config& config, const simulate::Trace& trace, const simulate::ReplayCluster& cluster,
            unsigned threads, const TuningProgress& progress);

}  // namespace lanai::advise
