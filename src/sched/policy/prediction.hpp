// Run-time prediction. A job's run time is predicted as a RunDistribution, from its user's last 16 runs, the user's
// jobs that are still running, and the part of their walltimes that the site's jobs use. docs/adaptive.md has the
// formulas.
#pragma once

#include <span>

#include "model/job.hpp"
#include "model/run_distribution.hpp"
#include "model/runtime_history.hpp"

namespace lanai {

// What makes two jobs of one user similar: walltime, processors, and a hash of the job's name without its digits.
JobTraits traits_of(const Job& job);

// What a prediction rests on.
struct RunEvidence {
  const RuntimeHistory* history = nullptr;  // the user's; null if the user has had no job
  std::span<const WalltimeBin> site;        // may be empty
  std::span<const PastRun> running;         // some of the user's running jobs, each with the time that it has run
};

// The evidence without any running jobs. It refers to `histories`.
RunEvidence finished_runs_of(const RuntimeHistories& histories, Name user);

// No run time in the result exceeds `longest`. All are lengthened if the user's runs, weighted by processor-seconds,
// have far exceeded suggested_run(). So a user who runs short jobs to make long ones look short soon gets longer
// predictions instead.
RunDistribution predict_run(const RunEvidence& evidence, const JobTraits& traits, Seconds longest);
// The geometric mean of what the finished runs suggest, without that lengthening.
Seconds suggested_run(const RuntimeHistories& histories, Name user, const JobTraits& traits);

// One finished run, to learn from.
struct RuntimeSample {
  Name user;
  PastRun past;
  Seconds suggested;  // suggested_run() when the job started
  Instant ended;
};

// Adds the sample to its user's history and to the site's, writing the results to `changes`. An entry already in
// `changes` takes precedence over `histories`, so several samples can be added in turn.
void learn(const RuntimeSample& sample, const RuntimeHistories& histories, RuntimeHistories& changes);

}  // namespace lanai
