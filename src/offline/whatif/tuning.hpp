// Searches for the backfill and the weights that would have served a log best.
#pragma once

#include <functional>

#include "offline/simulate/study.hpp"
#include "protocol/fields.hpp"

namespace lanai::advise {

// Parameters and their values.
using Proposal = Named<std::string>;

struct Tuning {
  std::size_t fitted_jobs = 0;  // the first of the log
  Instant split;                // when the next was submitted
  std::size_t tried = 0;
  Proposal best;                  // on those; empty if nothing did better
  bool vies_with_owners = false;  // it changes a weight, beside those of fairshare or credentials
  simulate::Statistics present;   // these two are of the later jobs
  simulate::Statistics proposed;
  std::string objection;  // empty if it is to be recommended
};

// Told, from any thread but one at a time, what is being done, and how many of its replays are over.
using TuningProgress = std::function<void(std::string_view, std::size_t done, std::size_t all)>;

// It changes no limit, share or credential's priority. Throws Error.
Tuning tune(const Config& config, const simulate::Trace& trace, const simulate::ReplayCluster& testbed,
            unsigned threads, const TuningProgress& progress);

}  // namespace lanai::advise
