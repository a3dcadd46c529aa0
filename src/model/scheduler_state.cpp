#include "model/scheduler_state.hpp"

#include <array>

namespace lanai {
namespace {

// In the order of Reason. They are stored, so they never change.
constexpr std::array<std::string_view, 9> reason_words{
    "NoResources", "SystemLimitsExceeded", "PolicyViolation", "RMFailure",         "QOSAccess",
    "CredAccess",  "InvalidRequest",       "BankFailure",     "CannotDebitAccount"};

JobRecord blank_record(Instant created) {
  JobRecord record;
  record.created = created;
  return record;
}

}  // namespace

std::string_view to_string(Reason reason) { return reason_words.at(static_cast<std::size_t>(reason)); }

std::optional<Reason> reason_from_string(std::string_view word) {
  const auto* const found = std::ranges::find(reason_words, word);
  if (found == reason_words.end()) return std::nullopt;
  return static_cast<Reason>(found - reason_words.begin());
}

bool JobRecord::blank() const { return *this == blank_record(created); }

void StateUpdate::put(std::string id, JobRecord record) {
  jobs.emplace_back(std::move(id), record.blank() ? nullptr : std::make_shared<const JobRecord>(std::move(record)));
}

const JobRecord RecordDraft::none;

JobRecord& RecordDraft::edit() {
  if (!copy_) {
    copy_ = std::make_unique<JobRecord>(*record_);
    copy_->created = created_;
    record_ = copy_.get();
  }
  return *copy_;
}

void RecordDraft::save_copy_to(RecordPtr& kept) {
  if (copy_->blank()) {
    kept.reset();
  } else if (!kept || *copy_ != *kept) {
    kept = std::move(copy_);
  }
}

JobRecord SchedulerState::draft(const std::string& id, Instant created) const {
  const auto& record = find(id, created);
  return record ? *record : blank_record(created);
}

void SchedulerState::apply(const StateUpdate& changes) {
  for (const auto& [id, record] : changes.jobs) {
    if (record) {
      jobs.insert_or_assign(id, record);
    } else {
      jobs.erase(id);
    }
  }
  if (changes.nodes) nodes = *changes.nodes;
  if (changes.reservation_records) reservation_records = *changes.reservation_records;
  if (changes.accounts) accounts.apply(*changes.accounts);
  if (changes.controls) controls = *changes.controls;
  funds.apply(changes.funds);
  runtime_histories.apply(changes.runtime_histories);
  for (const auto& [who, tally] : changes.tallies) {
    if (tally.jobs > 0) {
      tallies.insert_or_assign(who, tally);
    } else {
      tallies.erase(who);
    }
  }
  if (changes.lines_written) unwritten.clear();
  unwritten.insert(unwritten.end(), changes.lines.begin(), changes.lines.end());
}

}  // namespace lanai
