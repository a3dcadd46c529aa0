// What a pass found about a job, with the numbers behind it. Wording is elsewhere.
#pragma once

#include <cstdint>
#include <optional>
#include <variant>

#include "model/config_location.hpp"
#include "model/limit_key.hpp"
#include "model/snapshot.hpp"

namespace lanai {

// Running, suspended or finished: there is nothing to decide.
struct NotWaiting {};
// Lanai has asked for the start, and no read has settled it yet.
struct StartSent {};

struct Starts {
  // The pass leaves this to the daemon.
  enum class Awaits : std::uint8_t { nothing, manager, funds };

  Allocation allocation;
  bool backfilled = false;
  Awaits awaits = Awaits::nothing;
};

struct Reserved {
  Instant start;
  Allocation allocation;
  bool is_firm = false;  // it outlives the pass, so that no waiting job can put it off
};

// It starts as soon as these jobs have left the nodes.
struct Preempts {
  Allocation allocation;
  std::vector<JobIndex> victims;
  bool awaits_funds = false;  // the daemon touches none of them before it has those
};

// The scheduler has suspended it, and keeps its processors for it from then on.
struct AwaitsResumption {
  Instant start;
};

// It would fit the cluster, but not now.
struct NoRoom {
  // Why it has no reservation.
  enum class Cause : std::uint8_t {
    depth,
    unforeseeable,  // no time can be found at which there will be room
    threshold,
    forbidden,  // to its QOS
  };
  Cause cause = Cause::depth;
};
// It is not tried while a job of higher priority waits, because backfill is off.
struct BehindJob {
  JobIndex job;
};
// It fits now, but BACKFILLDEPTH jobs of higher priority were the candidates.
struct BeyondBackfillDepth {};
// It fits now, but only as backfill, which its QOS forbids.
struct NotBackfilled {};
// It fits now, but free processors are being gathered for a larger job.
struct AwaitsChunk {
  JobIndex job;
  Instant until;
};

// It would not fit even if no job ran.
struct NeverFits {
  bool fits_with_nodes_back = false;  // those that are down or offline
};

struct NeedsReservation {};
// It may use none of the partitions that it asks for, or none at all.
struct NoPartition {};

// A limit on what a credential has running or waiting.
struct OverLimit {
  LimitKey meter;
  LimitLevel level;
  Amount used, wanted, limit;
  ConfigLocation origin;
};

// A bound on a single job.
struct OverBound {
  Measure measure;
  Amount wanted, limit;
  ConfigLocation origin;
};

// A fairshare cap.
struct OverShare {
  Credential who;
  bool in_percent = false;
  double used, with_job, cap;
  ConfigLocation origin;
};

struct SeveralParts {};
struct RunsAsOtherUser {};
struct QosDenied {};
struct StartFailed {
  Instant retry;
};
// The allocation manager has refused it, or cannot be asked.
struct LacksFunds {
  Instant retry;
};
struct Unreadable {};
// By one of Lanai's holds.
struct Held {};
// The resource manager does not offer it: see the job's state.
struct NotOffered {};
struct QueueStopped {};
// Its resource manager has scheduling = false.
struct SchedulingOff {};
// A restriction covers it that Lanai does not apply, and that the site has not accepted.
struct RuleNotApplied {
  Name name;
  Name setting;               // empty for a part of the job's own request
  bool closes_nodes = false;  // the rule is on nodes, and the job does not fit on the others
};
// It is a preemptee that cannot be requeued, and the site has named no other way to preempt it.
struct NotPreemptible {};
struct NegativePriority {};
struct AwaitsJob {
  std::size_t dependency;  // its place in Job::dependencies
};

using Verdict = std::variant<NotWaiting, StartSent, Starts, Reserved, Preempts, AwaitsResumption, NoRoom, BehindJob,
                             BeyondBackfillDepth, NotBackfilled, AwaitsChunk, NeverFits, NeedsReservation, NoPartition,
                             OverLimit, OverBound, OverShare, SeveralParts, RunsAsOtherUser, QosDenied, StartFailed,
                             Unreadable, Held, NotOffered, QueueStopped, NegativePriority, AwaitsJob, LacksFunds,
                             SchedulingOff, RuleNotApplied, NotPreemptible>;

template <typename... Kinds>
bool is(const Verdict& verdict) {
  return (std::holds_alternative<Kinds>(verdict) || ...);
}

inline bool is_start_made(const Verdict& verdict) {
  const auto* start = std::get_if<Starts>(&verdict);
  return start != nullptr && start->awaits == Starts::Awaits::nothing;
}

// Whether the job waits only for room, or for its turn.
inline bool is_eligible(const Verdict& verdict) {
  return is<Reserved, NoRoom, BehindJob, BeyondBackfillDepth, NotBackfilled, AwaitsChunk>(verdict);
}

}  // namespace lanai
