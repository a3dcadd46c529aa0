#include "offline/maui-import/maui_state.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "offline/maui-import/checkpoint.hpp"
#include "offline/maui-import/jobs.hpp"
#include "offline/maui-import/reservations.hpp"
#include "offline/maui-import/usage.hpp"

namespace lanai::migrate {

std::optional<MauiState> read_legacy(const Path& checkpoint, const Path& statistics_folder, const Config& config,
                                     Instant since, Instant now) {
  if (own_time_of(checkpoint).value_or(end_of_time) <= since) return std::nullopt;
  MauiState legacy;
  read_checkpoint(checkpoint, since, now, legacy);
  if (config.fairshare.is_on()) read_usage(statistics_folder, config.fairshare, since, now, legacy);
  if (legacy.saved == Instant{}) return std::nullopt;
  // After a longer gap, what has run since was not left to Lanai.
  if (legacy.windows.empty() && now < legacy.saved + std::chrono::days{1})
    legacy.charged_until = std::min(legacy.saved, now);
  for (auto& line : legacy.lost) line = printable(line);
  for (auto& line : legacy.warnings) line = printable(line);
  return legacy;
}

std::string describe(const MauiState& legacy) {
  const auto priorities = std::ranges::count_if(legacy.jobs, [](const auto& job) { return job.priority.has_value(); });
  return join_as_list({counted(std::ranges::count_if(legacy.jobs, &SavedJob::held), "hold"),
                       fmt::format("{} {}", priorities, priorities == 1 ? "priority" : "priorities"),
                       counted(std::ssize(legacy.reservations), "reservation"),
                       counted(std::ssize(legacy.windows), "fairshare window")});
}

MauiImport inherit(const MauiState& legacy, const Snapshot& cluster, const Config& config, const SchedulerState& state,
                   Instant now) {
  MauiImport inheritance;
  inherit_jobs(legacy, cluster, config, state, now, inheritance);
  inherit_reservations(legacy, cluster, config, state, now, inheritance);
  inherit_usage(legacy, cluster, config, state, now, inheritance);
  for (auto& line : inheritance.report) line = printable(line);
  return inheritance;
}

}  // namespace lanai::migrate
