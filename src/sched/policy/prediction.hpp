// How long a job will really run, from the runs that have ended; and how long a job may wait for shorter ones.
#pragma once

#include "config/config.hpp"
#include "model/job.hpp"
#include "model/runtime_history.hpp"

namespace lanai {

Traits traits_of(const Job& job);

// The geometric mean of the user's latest runs, in which those that are later or more like the job weigh more.
Seconds suggested_run(const RuntimeHistory* runtime_history, const Traits& traits);
// The same, but longer for a user whose work has mostly outlasted that by far. So short jobs that are run to make long
// ones look short soon have the opposite effect.
Seconds expected_run(const RuntimeHistory* runtime_history, const Traits& traits);

// One that has outlived its prediction is expected to run for as long again.
inline Seconds expected_rest(Seconds expected, Seconds run) {
  return std::max(expected > run ? expected - run : run, Seconds{1});
}

// A job's whole run, as `expected_rest` has it.
inline Seconds expected_length(Seconds expected, Seconds run) { return run + expected_rest(expected, run); }

struct RuntimeSample {
  Name user;
  PastRun past;
  Seconds suggested;  // when it started
  Instant ended;
};

// `changes` lie over `habits`, and get the lesson.
void learn(const RuntimeSample& runtime_sample, const RuntimeHistories& runtime_histories, RuntimeHistories& changes);

// The waiting credit beyond which a job is overdue. `backlog` is the time that the whole cluster would need for the
// walltimes of the jobs that wait.
Seconds wait_bound(const BackfillConfig& config, const RuntimeHistories& runtime_histories, double backlog);

// The ADAPTIVE factor of priority: it is 1 higher for half the expected time, or a quarter of the processors, or half
// the time left until the bound.
double brevity(Seconds expected, Amount procs, Seconds credit, Seconds bound);

}  // namespace lanai
