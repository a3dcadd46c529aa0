// What one pass has worked out, and the next can use again. It saves time, and never affects a result.
#pragma once

#include <cstdint>
#include <deque>
#include <memory>
#include <optional>
#include <vector>

#include "planner/occupancy.hpp"
#include "planner/sweep.hpp"
#include "policy/priority.hpp"

namespace lanai {

// What is known of one job, so that most passes need not look at the job itself. One that changes is a new object, and
// gets a new entry.
struct JobEntry {
  JobEntry(std::shared_ptr<const Job> its_job, const Terms& its_terms);

  std::shared_ptr<const Job> job;
  RecordPtr stored;  // as the Ledger has it
  const Terms* terms;
  const Shape* shape = nullptr;  // null unless it is queued and readable
  std::size_t id_hash;
  Wait wait;
  Seconds walltime;
  const Allocation* allocation = nullptr;  // what it occupies in the timeline
  Instant until;                           // and until when
  Amount procs = 0;                        // of the allocation, or else of the shape
  JobState state;
  bool ends_on_time = false;  // it runs, and `until` is when its walltime is up
  bool cleared = false;       // by the Gate, for as long as the record stays as it is
};

// What is known of one shape.
struct Experience {
  std::optional<Verdict> misfit;
  Seconds too_long{};  // fails to start now, until the timeline gains something
  std::uint64_t too_long_at_gains = 0;
  Seconds short_enough{};  // can start now, until the timeline changes
  std::uint64_t short_enough_at_changes = 0;
};

// It serves one Config, and one list of nodes and of queues.
class Workspace {
 public:
  Workspace(const Snapshot& cluster, const Config& config, std::vector<Name> asked_resources);

  // Brings the entries, the timeline and the usage up to date. False if it does not suit the cluster, and is spoilt.
  bool follow(const Snapshot& cluster, const Ledger& ledger, Instant now);

  Machine machine;
  TermsBook terms;
  Occupancy occupancy;
  Placer placer;
  Sweep sweep;
  std::vector<JobEntry*> entries;      // by JobIndex
  std::vector<Experience> experience;  // by the shape's id

 private:
  bool match_entries(const Snapshot::Jobs& jobs);
  bool enter(const std::shared_ptr<const Job>& job);
  void forget(std::span<JobEntry* const> gone);
  void update(JobEntry& entry, const Ledger& ledger, Instant now);
  void occupy(JobEntry& entry, Instant now);
  void vacate(JobEntry& entry);
  [[nodiscard]] std::optional<Verdict> misfit(const Shape& shape);

  const Config& config_;
  ShapeCatalogue shapes_;
  std::deque<JobEntry> store_;
  std::vector<JobEntry*> spare_;
  std::vector<JobEntry*> earlier_;
};

}  // namespace lanai
