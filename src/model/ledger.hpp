// What Lanai itself knows and must not forget: holds, deferrals, waiting credit, starts, reservations.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "base/time.hpp"
#include "model/resources.hpp"

namespace lanai {

// Why a job was deferred or given a batch hold.
enum class Reason : std::uint8_t {
  no_resources,
  system_limits_exceeded,
  policy_violation,
  rm_failure,
  qos_access,
  cred_access,
  invalid_request,
};

// Maui's word: NoResources, ...
std::string_view to_string(Reason reason);
std::optional<Reason> reason_from_string(std::string_view word);

struct Hold {
  Instant since;
  Name by;                       // empty when the scheduler placed it
  std::optional<Reason> reason;  // the scheduler's
  friend bool operator==(const Hold&, const Hold&) = default;
};

struct Deferral {
  Reason reason = Reason::no_resources;
  Instant since;
  Instant until;
  friend bool operator==(const Deferral&, const Deferral&) = default;
};

// Time in the queue that earns no priority. Only its transitions are stored.
struct CreditPause {
  Seconds past{};
  std::optional<Instant> since;
  friend bool operator==(const CreditPause&, const CreditPause&) = default;
};

// A start that Lanai sent, or is about to. Until it is confirmed it occupies its resources.
struct StartRecord {
  Instant at;
  Allocation allocation;
  std::int64_t start_count_before = 0;
  bool backfilled = false;
  bool confirmed = false;
  std::optional<Instant> first_missed;  // when a read first showed no trace of it
  friend bool operator==(const StartRecord&, const StartRecord&) = default;
};

// The job's present run of failed starts.
struct Failures {
  std::int64_t count = 0;
  std::int64_t races = 0;  // lost in a row; a few are nobody's fault
  Instant last;
  std::string message;
  std::vector<Name> nodes;  // of all of them
  friend bool operator==(const Failures&, const Failures&) = default;
};

struct JobReservation {
  Instant start;
  Allocation allocation;
  friend bool operator==(const JobReservation&, const JobReservation&) = default;
};

struct JobRecord {
  Instant created;  // of the job that this record is about
  std::optional<Hold> user_hold;
  std::optional<Hold> system_hold;
  std::optional<Hold> batch_hold;
  std::optional<Deferral> deferral;
  std::int64_t defer_count = 0;
  std::optional<Instant> last_counted;
  std::optional<Instant> released;  // when an administrator last ended a deferral or batch hold
  std::string admitted_as;  // the job as it was when an administrator lifted the hold for its size, shape or user
  Name forgone_qos;         // it has been deferred for this QOS, and now runs with the default
  CreditPause pause;
  std::optional<StartRecord> start;
  Failures failures;
  std::optional<JobReservation> reservation;
  std::optional<Instant> missing_since;  // from the resource manager's list

  [[nodiscard]] bool held() const { return user_hold || system_hold || batch_hold; }
  [[nodiscard]] bool start_unconfirmed() const { return start && !start->confirmed; }
  // Whether it says nothing, and so need not be stored.
  [[nodiscard]] bool blank() const;

  friend bool operator==(const JobRecord&, const JobRecord&) = default;
};

// A node on which starts have failed.
struct NodeRecord {
  Name last_user;
  Instant last_failure;
  std::string message;
  std::int64_t rounds = 0;  // how often one user's failure has followed another's since it last worked
  Instant avoided_until;
  friend bool operator==(const NodeRecord&, const NodeRecord&) = default;
};

using RecordPtr = std::shared_ptr<const JobRecord>;
using NodeRecords = std::map<Name, NodeRecord>;

// One atomic step from a version of the Ledger to the next.
struct LedgerChanges {
  std::vector<std::pair<std::string, RecordPtr>> jobs;  // null removes the record
  std::optional<NodeRecords> nodes;                     // replaces them all; there are few

  void put(std::string id, JobRecord record);
  [[nodiscard]] bool empty() const { return jobs.empty() && !nodes; }
};

struct Ledger {
  std::unordered_map<std::string, RecordPtr> jobs;  // by full id
  NodeRecords nodes;

  // Null when there is none, or when it is about an older job that had this id.
  [[nodiscard]] RecordPtr find(const std::string& id, Instant created) const;
  // A copy to change: the record, or a blank one.
  [[nodiscard]] JobRecord draft(const std::string& id, Instant created) const;
  void apply(const LedgerChanges& changes);
};

}  // namespace lanai
