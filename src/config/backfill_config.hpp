// The parameters of backfill, and of the reservations that protect waiting jobs from it. To backfill is to start a job
// ahead of its turn, where that delays no reservation.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "base/time.hpp"
#include "model/config_location.hpp"
#include "model/resources.hpp"

namespace lanai {

enum class BackfillPolicy : std::uint8_t {
  none,       // jobs start only in priority order, and get no reservations
  first_fit,  // start each job that fits, in priority order
  best_fit,   // start each job that fits, the largest BackfillMetric first
  greedy,     // search for the combination of jobs with the largest total BackfillMetric
  preempt,    // make no reservations; backfilled jobs may be preempted instead
  adaptive,   // use predicted run times (docs/adaptive.md)
};
// The order of the candidates under BackfillPolicy::preempt: by priority, or shortest first.
enum class BackfillOrder : std::uint8_t { queue, duration };
// A job's size for BESTFIT and GREEDY: its processors, its walltime, their product, or its nodes.
enum class BackfillMetric : std::uint8_t { procs, seconds, proc_seconds, nodes };

struct BackfillConfig {
  Sourced<BackfillPolicy> policy{BackfillPolicy::first_fit, {}};
  BackfillMetric metric = BackfillMetric::procs;
  Sourced<std::int64_t> depth;          // how many of the jobs that fit are candidates in one pass; 0 for all
  std::int64_t max_schedules = 10'000;  // how many combinations GREEDY may try
  BackfillOrder order = BackfillOrder::queue;
  // Chunking lets free processors accumulate. For `chunk_duration` after any job ends, a job of at least `chunk_size`
  // processors that does not fit stops smaller jobs behind it from backfilling.
  Sourced<Amount> chunk_size;
  Seconds chunk_duration{};
  // ADAPTIVEMAXWAIT: the eligible time after which a job goes first and gets a reservation that it keeps. Nullopt is
  // AUTO: see wait_bound() in sched/policy/prediction.hpp.
  Sourced<std::optional<Seconds>> wait_bound;

  // Whether chunking is on.
  [[nodiscard]] bool uses_chunking() const {
    return policy.value == BackfillPolicy::first_fit && chunk_size.value > 0 && chunk_duration > Seconds{0};
  }
};

// Which waiting jobs hold reservations: those that lead the queue in each pass; any job that has had one, until it
// starts; or none.
enum class ReservationPolicy : std::uint8_t { current_highest, highest, never };

// The measure of a job that must exceed RESERVATIONTHRESHOLDVALUE before the job gets a reservation: the times that it
// was overtaken, its eligible time in seconds, or its expansion factor, (eligible time + walltime) / walltime.
enum class ReservationThreshold : std::uint8_t { none, bypasses, queue_time, expansion };

// A quota of reservations for the waiting jobs of some QOS.
struct ReservationBucket {
  std::int64_t number = 0;       // the index of RESERVATIONDEPTH[n] and RESERVATIONQOSLIST[n]
  Sourced<std::int64_t> depth;   // how many of its jobs may have a reservation at once, in each partition
  Maybe<std::vector<Name>> qos;  // nullopt for every QOS that no other bucket lists
};

}  // namespace lanai
