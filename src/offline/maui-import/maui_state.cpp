#include "offline/maui-import/maui_state.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "config/config.hpp"
#include "offline/maui-import/checkpoint.hpp"
#include "offline/maui-import/jobs.hpp"
#include "offline/maui-import/reservations.hpp"
#include "offline/maui-import/usage.hpp"

namespace lanai::migrate {

std::optional<MauiState> read_maui_state(const Path& checkpoint, const Path& statistics_folder, const Config& config,
                                         Instant since, Instant now) {
  if (recorded_time_of(checkpoint).value_or(end_of_time) <= since) return std::nullopt;
  MauiState maui;
  read_checkpoint(checkpoint, since, now, maui);
  if (config.fairshare.is_on()) read_usage(statistics_folder, config.fairshare, since, now, maui);
  if (maui.saved == Instant{}) return std::nullopt;
  // Without fairshare files, accounting continues from the checkpoint's time, but only if that is less than a day ago.
  // Jobs that ran during a longer gap are not Lanai's to account for.
  if (maui.windows.empty() && now < maui.saved + std::chrono::days{1}) maui.charged_until = std::min(maui.saved, now);
  for (auto& line : maui.lost) line = printable(line);
  for (auto& line : maui.warnings) line = printable(line);
  return maui;
}

std::string describe(const MauiState& maui) {
  const auto priorities = std::ranges::count_if(maui.jobs, [](const auto& job) { return job.priority.has_value(); });
  return join_as_list({counted(std::ranges::count_if(maui.jobs, &SavedJob::held), "hold"),
                       fmt::format("{} {}", priorities, priorities == 1 ? "priority" : "priorities"),
                       counted(std::ssize(maui.reservations), "reservation"),
                       counted(std::ssize(maui.windows), "fairshare window")});
}

MauiImport import_state(const MauiState& maui, const Snapshot& cluster, const Config& config,
                        const SchedulerState& state, Instant now) {
  MauiImport result;
  import_jobs(maui, cluster, config, state, now, result);
  import_reservations(maui, cluster, config, state, now, result);
  import_usage(maui, cluster, config, state, now, result);
  for (auto& line : result.report) line = printable(line);
  return result;
}

}  // namespace lanai::migrate
