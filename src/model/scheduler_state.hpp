// What Lanai itself knows and must not forget: holds, deferrals, waiting credit, starts, reservations, usage.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "base/boxed.hpp"
#include "base/time.hpp"
#include "model/funds.hpp"
#include "model/intervention.hpp"
#include "model/reservation.hpp"
#include "model/run_record.hpp"
#include "model/runtime_history.hpp"
#include "model/statistics.hpp"
#include "model/usage_accounts.hpp"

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
  bank_failure,
  no_funds,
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

// Time that does not count. Only its transitions are stored.
struct Pause {
  Seconds past{};
  std::optional<Instant> since;

  [[nodiscard]] Seconds until(Instant now) const { return past + std::max(now - since.value_or(now), Seconds{0}); }
  friend bool operator==(const Pause&, const Pause&) = default;
};

// From setspri.
struct SystemPriority {
  std::int64_t value = 0;
  bool relative = false;  // else it puts the job above all that have none
  friend bool operator==(const SystemPriority&, const SystemPriority&) = default;
};

// From setqos.
struct ChosenQos {
  Name qos;
  bool granted = false;  // by an administrator
  friend bool operator==(const ChosenQos&, const ChosenQos&) = default;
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
  Pause pause;              // of waiting credit
  std::optional<SystemPriority> system_priority;
  std::optional<ChosenQos> chosen_qos;
  std::int64_t bypasses = 0;  // counted here only where the configuration acts on them
  std::optional<StartRecord> start;
  Failures failures;
  std::optional<JobReservation> reservation;
  std::optional<Instant> missing_since;      // from the resource manager's list
  bool has_claim = false;                    // others are being preempted for it, on the nodes of its reservation
  std::optional<Intervention> intervention;  // the latest
  Pause suspension;                          // of its present run
  std::optional<Instant> overusing_since;
  std::optional<Instant> node_down_since;
  Boxed<Funding> funding;
  Seconds unwatched{};  // of its present run, while the daemon was down; the clock may have been set then

  [[nodiscard]] bool held() const { return user_hold || system_hold || batch_hold; }
  [[nodiscard]] bool keeps_reservation() const { return reservation && !reservation->allocation.empty(); }
  // Whether it says nothing, and so need not be stored.
  [[nodiscard]] bool blank() const;

  friend bool operator==(const JobRecord&, const JobRecord&) = default;
};

// How long the job has run, without the time for which it was suspended.
inline Seconds time_run(const Job& job, const JobRecord* record, Instant now) {
  const auto suspended = record != nullptr ? record->suspension.until(now) : Seconds{0};
  return std::max(now - job.started.value_or(now) - suspended, Seconds{0});
}

// A node on which starts have failed, or that is busy with no job on it.
struct NodeRecord {
  Name last_user;
  Instant last_failure;
  std::string message;
  std::int64_t rounds = 0;  // how often one user's failure has followed another's since it last worked
  Instant avoided_until;
  std::optional<Instant> busy_since;  // the manager or its load has closed it, though it has no job
  friend bool operator==(const NodeRecord&, const NodeRecord&) = default;
};

using RecordPtr = std::shared_ptr<const JobRecord>;
using NodeRecords = std::map<Name, NodeRecord>;

// A job's record, which is copied only if it is edited. It must not outlive what it was made from.
class RecordDraft {
 public:
  RecordDraft(const RecordPtr& stored, const Job& job) : RecordDraft{stored ? *stored : none, job.created} {}
  RecordDraft(const JobRecord& stored, Instant created) : record_{&stored}, created_{created} {}

  const JobRecord& operator*() const { return *record_; }
  const JobRecord* operator->() const { return record_; }
  JobRecord& edit();
  [[nodiscard]] bool is_edited() const { return copy_ != nullptr; }
  // Leaves `kept` the same object unless the record really differs from it. A blank one becomes null.
  void save_to(RecordPtr& kept) {
    if (is_edited()) save_copy_to(kept);
  }

 private:
  static const JobRecord none;
  void save_copy_to(RecordPtr& kept);

  const JobRecord* record_;
  Instant created_;
  std::unique_ptr<JobRecord> copy_;
};

// A job's full id with its hash, for those who look the same job up again and again.
struct JobKey {
  JobKey(const std::string& text, std::size_t known_hash) : id{text}, hash{known_hash} {}
  JobKey(const std::string& text) : id{text}, hash{hash_of(text)} {}
  static std::size_t hash_of(const std::string& id) { return std::hash<std::string>{}(id); }

  struct Hash {
    using is_transparent = void;
    std::size_t operator()(const JobKey& key) const { return key.hash; }
  };
  friend bool operator==(const JobKey& key, const std::string& other) { return key.id == other; }

  const std::string& id;  // not read unless its hash is found
  std::size_t hash;
};

// What holds for the scheduler as a whole.
struct Controls {
  Window stopped;  // in which it starts and enforces nothing
  Name stopped_by;
  Instant counted_since;  // when the tallies were begun
  Instant took_over;      // Maui's files up to this time have been imported

  [[nodiscard]] bool is_stopped(Instant now) const { return now < stopped.end; }
  friend bool operator==(const Controls&, const Controls&) = default;
};

// A change that somebody made.
struct AuditRecord {
  Instant at;
  std::string user;
  std::string host;  // empty for the scheduler's own
  std::string what;  // as it follows the name: "released reservation maint.0"

  friend bool operator==(const AuditRecord&, const AuditRecord&) = default;
};

// One atomic step from a version of the SchedulerState to the next.
struct StateUpdate {
  std::vector<std::pair<std::string, RecordPtr>> jobs;    // null removes the record
  std::optional<NodeRecords> nodes;                       // replaces them all; there are few
  std::optional<ReservationRecords> reservation_records;  // likewise
  std::optional<AccountChanges> accounts;
  std::optional<Controls> controls;
  FundChanges funds;
  RuntimeHistories runtime_histories;
  JobStatisticsByCredential tallies;       // each replaces its credential's; a blank one removes it
  bool lines_written = false;              // all that the SchedulerState had
  std::vector<StatisticsLine> lines;       // these are added
  std::vector<AuditRecord> audit_records;  // likewise, but only to the store
  std::vector<RunRecord> runs;             // likewise, until the history has them

  void put(std::string id, JobRecord record);
  [[nodiscard]] bool empty() const {
    return jobs.empty() && !nodes && !reservation_records && !accounts && !controls && funds.empty() &&
           runtime_histories.empty() && tallies.empty() && !lines_written && lines.empty() && audit_records.empty() &&
           runs.empty();
  }
};

struct SchedulerState {
  std::unordered_map<std::string, RecordPtr, JobKey::Hash, std::equal_to<>> jobs;  // by full id
  NodeRecords nodes;
  ReservationRecords reservation_records;
  Accounts accounts;
  Controls controls;
  Funds funds;
  RuntimeHistories runtime_histories;
  JobStatisticsByCredential tallies;
  std::vector<StatisticsLine> unwritten;

  // Null when there is none, or when it is about an older job that had this id.
  [[nodiscard]] const RecordPtr& find(const JobKey& key, const Instant& created) const {
    const auto entry = jobs.find(key);
    return entry != jobs.end() && entry->second->created == created ? entry->second : absent;
  }
  // A copy to change: the record, or a blank one.
  [[nodiscard]] JobRecord draft(const std::string& id, Instant created) const;
  void apply(const StateUpdate& changes);

 private:
  static inline const RecordPtr absent;
};

}  // namespace lanai
