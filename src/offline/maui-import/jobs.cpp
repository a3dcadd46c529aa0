#include "offline/maui-import/jobs.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "config/config.hpp"

namespace lanai::migrate {
namespace {

constexpr unsigned user_hold_bit = 1;
constexpr unsigned system_hold_bit = 2;
constexpr unsigned batch_hold_bit = 3;
constexpr unsigned deferral_bit = 4;
constexpr std::int64_t all_hold_bits = 63;

// Maui saves a relative priority p as 2 * highest_absolute + p.
constexpr std::int64_t highest_absolute = 1'000'000'000;

std::optional<SystemPriority> decode_priority(std::int64_t saved) {
  const bool relative = saved > highest_absolute;
  const auto value = relative ? saved - (2 * highest_absolute) : saved;
  return value != 0 ? std::optional{SystemPriority{value, relative}} : std::nullopt;
}

// Returns the attribute's value, or null with a warning if it is missing or not between 0 and `max`.
std::optional<std::int64_t> number_up_to(std::int64_t max, std::string_view attribute, const Entry& entry,
                                         MauiState& maui) {
  const auto number = entry.number(attribute);
  if (number && *number >= 0 && *number <= max) return number;
  maui.warnings.push_back(entry.remark(fmt::format("the {} of job {} cannot be read", attribute, entry.id)));
  return std::nullopt;
}

// Updates Lanai's record of one job to match what Maui saved, and reports each change.
class JobImporter {
 public:
  JobImporter(const SavedJob& saved, const Job& job, JobRecord record, Instant now, std::vector<std::string>& report)
      : saved_{saved}, job_{job}, record_{std::move(record)}, written_{std::min(saved.written, now)}, report_{report} {}

  void take_holds() {
    take_hold("user", saved_.user_hold, record_.user_hold);
    take_hold("system", saved_.system_hold, record_.system_hold);
    take_hold("batch", saved_.batch_hold, record_.batch_hold);
    if (saved_.deferred && !saved_.held()) say("left the deferral; the job is deferred again if the cause remains");
  }

  void take_priority() {
    if (const auto& priority = saved_.priority) {
      say(fmt::format("took the {} priority {}", priority->relative ? "relative" : "system", priority->value));
    } else if (record_.system_priority) {
      say("removed the system priority, which Maui did not have");
    }
    record_.system_priority = saved_.priority;
  }

  void take_qos() {
    if (!saved_.qos.empty() && saved_.qos != job_.credentials.qos) {
      record_.chosen_qos = ChosenQos{saved_.qos, true};
      say(fmt::format("took the QOS {}", saved_.qos.view()));
    } else if (record_.chosen_qos) {
      say(fmt::format("removed the QOS {}, which Maui did not have", record_.chosen_qos->qos.view()));
      record_.chosen_qos.reset();
    }
  }

  // The time since the checkpoint counts as eligible time; otherwise jobs submitted during the switch would get ahead.
  // Returns whether there was an eligible time to import.
  bool take_eligible_time(Accrual accrual) {
    if (!is_waiting(job_.state) || !saved_.eligible_time) return false;
    // Maui's saved eligible time stops growing during a hold, but only FULLPOLICY still leaves that time out after the
    // release.
    const bool is_stale = saved_.held() && accrual != Accrual::full_policy;
    const bool is_offered = job_.state != JobState::held && job_.state != JobState::timed;
    const bool is_paused = accrual != Accrual::always && (!is_offered || (saved_.held() && !is_stale));
    record_.pause = {
        is_stale && is_offered ? Seconds{0} : std::max(written_ - job_.submitted - *saved_.eligible_time, {}),
        is_paused ? std::optional{written_} : std::nullopt};
    return true;
  }

  // Maui resumes every suspended job. Lanai resumes only jobs that it has a record of suspending, so create that
  // record.
  void take_suspension() {
    if (!holds_nodes(job_.state) || job_.started > saved_.written) return;
    const bool is_suspended = job_.state == JobState::suspended;
    if (saved_.suspended > Seconds{0} || is_suspended) {
      record_.suspension = {std::max(saved_.suspended, record_.suspension.past),
                            is_suspended ? std::optional{written_} : std::nullopt};
      say(fmt::format("took {} of suspension{}", format_duration(record_.suspension.past),
                      is_suspended ? "; it will be resumed when its nodes have room" : ""));
    }
    if (!is_suspended) return;
    record_.intervention = Intervention{.action = JobAction::suspend,
                                        .at = written_,
                                        .start_count = job_.start_count,
                                        .progress = Intervention::Progress::done};
  }

  [[nodiscard]] const JobRecord& record() const { return record_; }

 private:
  void take_hold(std::string_view kind, bool is_held, std::optional<Hold>& hold) {
    if (is_held) {
      if (!hold) hold = Hold{written_, Name{"Maui"}, std::nullopt};
      say(fmt::format("took the {} hold", kind));
    } else if (hold && hold->since <= saved_.written) {
      hold.reset();
      say(fmt::format("released the {} hold, which Maui did not have", kind));
    }
  }

  void say(std::string_view what) { report_.push_back(fmt::format("job {}: {}", job_.id, what)); }

  const SavedJob& saved_;
  const Job& job_;
  JobRecord record_;
  Instant written_;
  std::vector<std::string>& report_;
};

// Says why the saved job cannot be imported. Empty if `job` is that same job and has not finished.
std::string_view why_gone(const SavedJob& saved, const Job* job) {
  if (job == nullptr) return "the resource manager no longer has the job";
  if (job->created > saved.written) return "a newer job has its id";
  return job->state == JobState::finished ? "the job has finished" : "";
}

}  // namespace

bool read_job(const Entry& entry, MauiState& maui) {
  const auto holds = entry.number("Hold").value_or(-1);
  const bool has_holds = holds >= 0 && holds <= all_hold_bits;
  if (!has_holds || !entry.written) {
    const bool is_harmless = holds == 0;
    (is_harmless ? maui.warnings : maui.lost)
        .push_back(entry.remark(fmt::format("the entry of job {} cannot be read{}", entry.id.substr(0, 64),
                                            is_harmless ? "" : ", and may have a hold")));
    return false;
  }
  SavedJob job{.id = std::string{entry.id},
               .written = *entry.written,
               .user_hold = has_bit(holds, user_hold_bit),
               .system_hold = has_bit(holds, system_hold_bit),
               .batch_hold = has_bit(holds, batch_hold_bit),
               .deferred = has_bit(holds, deferral_bit),
               .priority = decode_priority(number_up_to(3 * highest_absolute, "SysPrio", entry, maui).value_or(0)),
               .qos = Name{entry.text("QOSReq").value_or("")},
               .suspended = Seconds{number_up_to(forever.count(), "SuspendDuration", entry, maui).value_or(0)}};
  if (const auto eligible = number_up_to(forever.count(), "EEWDuration", entry, maui))
    job.eligible_time = Seconds{*eligible};
  maui.jobs.push_back(std::move(job));
  return true;
}

void import_jobs(const MauiState& maui, const Snapshot& cluster, const Config& config, const SchedulerState& state,
                 Instant now, MauiImport& result) {
  auto& [changes, report] = result;
  std::int64_t with_eligible_time = 0;
  for (const auto& saved : maui.jobs) {
    const auto index = cluster.find_job(saved.id);
    const auto* job = index ? &cluster.job(*index) : nullptr;
    if (const auto why = why_gone(saved, job); job == nullptr || !why.empty()) {
      if (saved.held()) report.push_back(fmt::format("job {}: left the hold, as {}", saved.id, why));
      if (saved.priority) report.push_back(fmt::format("job {}: left the priority, as {}", saved.id, why));
      continue;
    }
    const auto before = state.draft(job->id, job->created);
    JobImporter importer{saved, *job, before, now, report};
    importer.take_holds();
    importer.take_priority();
    importer.take_qos();
    importer.take_suspension();
    if (importer.take_eligible_time(config.priority.accrual)) ++with_eligible_time;
    if (importer.record() != before) changes.put(job->id, importer.record());
  }
  if (with_eligible_time > 0)
    report.push_back(fmt::format("took the eligible time of {}", counted(with_eligible_time, "job")));
}

}  // namespace lanai::migrate
