#include "migrate/legacy.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "migrate/checkpoint.hpp"
#include "migrate/jobs.hpp"
#include "migrate/reservations.hpp"
#include "migrate/usage.hpp"

namespace lanai::migrate {

std::optional<Legacy> read_legacy(const Path& checkpoint, const Path& statistics_folder, const Config& config,
                                  Instant since, Instant now) {
  if (own_time_of(checkpoint).value_or(end_of_time) <= since) return std::nullopt;
  Legacy legacy;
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

std::string describe(const Legacy& legacy) {
  const auto priorities = std::ranges::count_if(legacy.jobs, [](const auto& job) { return job.priority.has_value(); });
  return join_as_list({counted(std::ranges::count_if(legacy.jobs, &SavedJob::held), "hold"),
                       fmt::format("{} {}", priorities, priorities == 1 ? "priority" : "priorities"),
                       counted(std::ssize(legacy.reservations), "reservation"),
                       counted(std::ssize(legacy.windows), "fairshare window")});
}

Inheritance inherit(const Legacy& legacy, const Snapshot& cluster, const Config& config, const Ledger& ledger,
                    Instant now) {
  Inheritance inheritance;
  inherit_jobs(legacy, cluster, config, ledger, now, inheritance);
  inherit_reservations(legacy, cluster, config, ledger, now, inheritance);
  inherit_usage(legacy, cluster, config, ledger, now, inheritance);
  for (auto& line : inheritance.report) line = printable(line);
  return inheritance;
}

}  // namespace lanai::migrate
