// Who has used how much, and the runs that are still adding to it.
#pragma once

#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "model/job.hpp"

namespace lanai {

// Its span is stored with it, and not a window's number, so that it keeps its meaning when FSINTERVAL changes.
struct UsageSlice {
  Instant begin;  // of the window in which it was charged
  Instant end;    // of the last charge
  double amount = 0;

  friend bool operator==(const UsageSlice&, const UsageSlice&) = default;
};

// What only the daily statistics file says of a run, and what is learnt from it.
struct RunNotes {
  std::string hosts;  // parted by colons
  Amount nodes_asked = 0;
  Amount procs_asked = 0;
  Amount procs_per_node = 0;
  Amount disk = 0;
  Amount swap = 0;
  Name arch;
  Name opsys;
  std::string features;  // as [a][b]
  std::string flags;     // likewise
  Name partition;
  Name reservation;
  Instant earliest_start;
  Seconds credit{};
  std::int64_t bypasses = 0;
  std::int64_t name_hash = 0;
  Seconds suggested{};  // its run time, by the runs before it; 0 if that is not known

  friend bool operator==(const RunNotes&, const RunNotes&) = default;
};

// A job that is missing from its manager's list has ended once it has been missing from two reads this far apart.
inline constexpr Seconds absence_that_ends_a_run{5};
// A run that was counted as ended without an exit status is remembered for this long, in case the job is listed again.
inline constexpr Seconds time_to_come_back = std::chrono::hours{1};

// Enough of a job that holds nodes to charge it, and to report its end, after the manager has forgotten it.
struct Run {
  Credentials credentials;  // as granted
  Name asked_qos;
  Instant submitted;
  Instant started;
  Seconds walltime{};
  Amount procs = 0;  // with all those of the nodes that it has to itself
  Amount memory = 0;
  double equivalents = 0;
  double speed = 1;  // its nodes' mean
  bool suspended = false;
  Consumption used;
  Boxed<RunNotes> notes;
  // When the job was first missing from its manager's list. The run is charged up to then.
  std::optional<Instant> missing_since;
  // The job stayed missing, so the run has been counted as ending then. If it returns, only the rest is added.
  std::optional<Instant> counted_until;
  bool start_is_estimated = false;  // Lanai started the job, and it went missing before any read showed it running

  [[nodiscard]] bool is_counted() const { return missing_since && missing_since == counted_until; }

  friend bool operator==(const Run&, const Run&) = default;
};

struct AccountChanges {
  Instant until;
  Instant last_end;
  std::vector<std::pair<Credential, UsageSlice>> slices;         // each replaces the one that begins then; 0 removes it
  std::vector<std::pair<std::string, std::optional<Run>>> runs;  // none removes it
};

using FairshareUsage = std::unordered_map<Credential, std::vector<UsageSlice>, OwnHash>;  // in order of beginning

struct Accounts {
  Instant until;     // up to which everything has been charged
  Instant last_end;  // of any run
  FairshareUsage usage;
  std::unordered_map<std::string, Run> runs;  // by the job's full id

  void apply(const AccountChanges& changes);
};

// How a credential stands against its fairshare target.
struct ShareStanding {
  Credential who;
  double used = 0;     // with older windows weighing less
  double percent = 0;  // of everybody's
  double gap = 0;      // what counts for priority
};

}  // namespace lanai
