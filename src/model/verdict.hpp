// What a pass found about a job, with the numbers behind it. Wording is elsewhere.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <variant>

#include "model/origin.hpp"
#include "model/snapshot.hpp"

namespace lanai {

enum class CredentialKind : std::uint8_t { user, group, account, queue, qos, system };
inline constexpr std::array credential_kinds{CredentialKind::user,  CredentialKind::group, CredentialKind::account,
                                             CredentialKind::queue, CredentialKind::qos,   CredentialKind::system};
enum class Quantity : std::uint8_t { jobs, procs, nodes, walltime, proc_seconds };
enum class LimitLevel : std::uint8_t { soft, hard };

// Running, suspended or finished: there is nothing to decide.
struct NotWaiting {};
// Lanai has asked for the start, and no read has settled it yet.
struct StartSent {};

struct Starts {
  Allocation allocation;
  bool backfilled = false;
};

struct Reserved {
  Instant start;
  Allocation allocation;
};

// It would fit the cluster, but not now.
struct NoRoom {
  bool unforeseeable = false;  // no time can be found at which there will be
};
// It is not tried while a job of higher priority waits, because backfill is off.
struct BehindJob {
  JobIndex job;
};
// It fits now, but BACKFILLDEPTH jobs of higher priority were the candidates.
struct BeyondBackfillDepth {};

// It would not fit even if no job ran.
struct NeverFits {
  bool fits_with_nodes_back = false;  // those that are down or offline
};

struct NeedsReservation {};

// A limit on what a credential has running.
struct OverLimit {
  CredentialKind kind;
  Name who;
  bool per_user = false;  // within the class `who`
  Quantity what;
  LimitLevel level;
  Amount used, wanted, limit;
  Origin origin;
};

// A bound on a single job.
struct OverBound {
  Quantity what;
  Amount wanted, limit;
  Origin origin;
};

struct SeveralParts {};
struct RunsAsOtherUser {};
struct QosDenied {};
struct StartFailed {
  Instant retry;
};
struct Unreadable {};
// By one of Lanai's holds.
struct Held {};
// The resource manager does not offer it: see the job's state.
struct NotOffered {};
struct QueueStopped {};
struct NegativePriority {};
struct AwaitsJob {
  std::size_t dependency;  // its place in Job::dependencies
};

using Verdict = std::variant<NotWaiting, StartSent, Starts, Reserved, NoRoom, BehindJob, BeyondBackfillDepth, NeverFits,
                             NeedsReservation, OverLimit, OverBound, SeveralParts, RunsAsOtherUser, QosDenied,
                             StartFailed, Unreadable, Held, NotOffered, QueueStopped, NegativePriority, AwaitsJob>;

template <typename... Kinds>
bool is(const Verdict& verdict) {
  return (std::holds_alternative<Kinds>(verdict) || ...);
}

}  // namespace lanai
