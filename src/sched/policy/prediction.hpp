// Run-time prediction, and the two formulas of the ADAPTIVE policy that depend on it. A job's run time is predicted
// from its user's last 16 runs. ADAPTIVE lets jobs that are predicted to be short go first, until a waiting job's
// eligible time passes the wait bound and it becomes overdue. An overdue job gets a reservation that it keeps.
#pragma once

#include "config/backfill_config.hpp"
#include "model/job.hpp"
#include "model/runtime_history.hpp"

namespace lanai {

// What makes two jobs of one user similar: walltime, processors, and a hash of the job's name without its digits.
JobTraits traits_of(const Job& job);

// The weighted geometric mean of the user's recent run times, at most the job's walltime. Going back from the newest
// run, with freshness = 1 at first:
//   likeness = product of 0.1 if the walltime differs, 0.3 if the processors do, and 0.3 if the name does
//   weight = freshness * likeness
//   freshness *= 1 - 0.3 * likeness
// A third of the walltime is included with weight 0.1. A time below 60 s counts as 60 s. `history` is null for a user
// who has no runs.
Seconds suggested_run(const RuntimeHistory* history, const JobTraits& traits);
// The prediction that scheduling uses: suggested_run() * exp(0.7 * max(surprise - 1.3, 0)), at most the walltime.
// `surprise` is the user's mean of ln(actual / suggested), weighted by processor-seconds. So a user who runs short jobs
// to make long ones look short soon gets longer predictions instead.
Seconds expected_run(const RuntimeHistory* history, const JobTraits& traits);

// The predicted remaining time of a job that has run for `run`. A job that has outlasted its prediction is expected to
// run as long again.
inline Seconds expected_rest(Seconds expected, Seconds run) {
  return std::max(expected > run ? expected - run : run, Seconds{1});
}

// The predicted total run time of a job that has run for `run`.
inline Seconds expected_length(Seconds expected, Seconds run) { return run + expected_rest(expected, run); }

// One finished run, to learn from.
struct RuntimeSample {
  Name user;
  PastRun past;
  Seconds suggested;  // suggested_run() when the job started
  Instant ended;
};

// Adds the sample to its user's history and to the site's mean run time, writing the results to `changes`. An entry
// already in `changes` takes precedence over `histories`, so several samples can be added in turn.
void learn(const RuntimeSample& sample, const RuntimeHistories& histories, RuntimeHistories& changes);

// The eligible time after which a job is overdue. Unless the site sets it:
//   B = 3 * max(1 hour, the site's mean run time weighted by processor-seconds)
//   bound = min(B + backlog / 2, 2.5 * B)
// `backlog` is the number of seconds that the whole cluster would need for the waiting jobs' walltimes.
Seconds wait_bound(const BackfillConfig& config, const RuntimeHistories& histories, double backlog);

// The ADAPTIVE priority factor, which favours short, narrow jobs and those near the wait bound:
//   max(33 - log2(expected seconds * sqrt(procs) * max(1 - eligible time / bound, 1e-6)), 0)
double brevity(Seconds expected, Amount procs, Seconds eligible_time, Seconds bound);

}  // namespace lanai
