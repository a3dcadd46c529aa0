#include "daemon/replication/log_entry.hpp"

#include "offline/dump/format.hpp"

namespace lanai::replication {
namespace {

template <typename Value>
struct Keyed {
  std::string key;
  std::optional<Value> value;  // nullopt removes the key

  LANAI_FIELDS(key, value)
};

template <typename Value>
using KeyedChanges = std::vector<std::pair<std::string, std::optional<Value>>>;

// A StateUpdate, with its pointers and its keys in forms that JSON keeps exactly.
struct StoredUpdate {
  std::vector<Keyed<JobRecord>> jobs;
  std::optional<NodeRecords> nodes;
  std::optional<ReservationRecords> reservation_records;
  std::optional<Instant> charged_until;  // nullopt if the update has no UsageChanges
  Instant last_end;
  std::vector<std::pair<Credential, UsageSlice>> slices;
  std::vector<Keyed<Run>> open_runs;
  std::optional<SchedulerControls> controls;
  std::vector<Keyed<Lien>> liens;
  std::vector<std::pair<std::int64_t, std::optional<PendingTransaction>>> outbox;
  std::unordered_map<Name, RuntimeHistoryPtr> users_runtimes;
  std::optional<SiteRuntimeHistory> site_runtimes;
  JobStatisticsByCredential job_statistics;
  bool lines_written = false;
  std::vector<StatisticsLine> lines;
  std::vector<AuditRecord> audit_records;
  std::vector<RunRecord> ended_runs;
  std::optional<PowerRecords> power;
  std::optional<LeaderNotes> leader_notes;
  std::optional<WaitModel> wait_model;

  LANAI_FIELDS(jobs, nodes, reservation_records, charged_until, last_end, slices, open_runs, controls, liens, outbox,
               users_runtimes, site_runtimes, job_statistics, lines_written, lines, audit_records, ended_runs, power,
               leader_notes, wait_model)
};

template <typename Value>
std::vector<Keyed<Value>> to_keyed(const KeyedChanges<Value>& changes) {
  std::vector<Keyed<Value>> keyed;
  keyed.reserve(changes.size());
  for (const auto& [key, value] : changes) keyed.push_back({key, value});
  return keyed;
}

template <typename Value>
KeyedChanges<Value> from_keyed(std::vector<Keyed<Value>> keyed) {
  KeyedChanges<Value> changes;
  for (auto& [key, value] : keyed) changes.emplace_back(std::move(key), std::move(value));
  return changes;
}

}  // namespace

// The bindings name every member, so that a new one fails to compile until it is stored here.
std::string encode_update(const StateUpdate& update) {
  const auto& [jobs, nodes, reservation_records, accounts, controls, funds, runtime_histories, job_statistics,
               lines_written, lines, audit_records, runs, power, leader_notes, wait_model] = update;
  const auto& [liens, outbox] = funds;
  const auto& [by_user, site] = runtime_histories;
  StoredUpdate stored{.nodes = nodes,
                      .reservation_records = reservation_records,
                      .controls = controls,
                      .liens = to_keyed(liens),
                      .outbox = outbox,
                      .users_runtimes = by_user,
                      .site_runtimes = site,
                      .job_statistics = job_statistics,
                      .lines_written = lines_written,
                      .lines = lines,
                      .audit_records = audit_records,
                      .ended_runs = runs,
                      .power = power,
                      .leader_notes = leader_notes,
                      .wait_model = wait_model ? std::optional{*wait_model} : std::nullopt};
  for (const auto& [id, record] : jobs) stored.jobs.push_back({id, record ? std::optional{*record} : std::nullopt});
  if (accounts) {
    const auto& [until, last_end, slices, open_runs] = *accounts;
    stored.charged_until = until;
    stored.last_end = last_end;
    stored.slices = slices;
    stored.open_runs = to_keyed(open_runs);
  }
  return dump::encode(stored);
}

StateUpdate decode_update(std::string_view text) {
  auto stored = dump::Decoder{}.get<StoredUpdate>(JsonDocument{text}.root());
  StateUpdate update{.nodes = std::move(stored.nodes),
                     .reservation_records = std::move(stored.reservation_records),
                     .controls = stored.controls,
                     .funds = {from_keyed(std::move(stored.liens)), std::move(stored.outbox)},
                     .runtime_histories = {std::move(stored.users_runtimes), stored.site_runtimes},
                     .job_statistics = std::move(stored.job_statistics),
                     .lines_written = stored.lines_written,
                     .lines = std::move(stored.lines),
                     .audit_records = std::move(stored.audit_records),
                     .runs = std::move(stored.ended_runs),
                     .power = std::move(stored.power),
                     .leader_notes = std::move(stored.leader_notes)};
  if (stored.wait_model) update.wait_model = std::make_shared<const WaitModel>(std::move(*stored.wait_model));
  for (auto& [id, record] : stored.jobs)
    update.jobs.emplace_back(std::move(id), record ? std::make_shared<const JobRecord>(std::move(*record)) : nullptr);
  if (stored.charged_until) {
    update.accounts = {*stored.charged_until, stored.last_end, std::move(stored.slices),
                       from_keyed(std::move(stored.open_runs))};
  }
  return update;
}

}  // namespace lanai::replication
