// What a replay comes to, in figures.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "offline/simulate/replay.hpp"

namespace lanai::simulate {

// Percentiles are by nearest rank. Bounded slowdown is max(1, (wait + run) / max(run, 10 s)).
struct Figures {
  std::int64_t jobs = 0;
  double mean_wait = 0;
  Seconds median_wait{};
  Seconds p99_wait{};
  Seconds max_wait{};
  double mean_bounded_slowdown = 0;
  double utilisation = 0;  // their share of the machine, from the replay's first submission to its last end
};

struct Group {
  std::string name;
  Figures figures;
};

// Sizes are by processors: 1, 2, 3-4, 5-8, ...
enum class Grouping : std::uint8_t { by_class, by_size, by_user };
inline constexpr std::array groupings{Grouping::by_class, Grouping::by_size, Grouping::by_user};
// "class", "size", "user".
std::string_view to_string(Grouping grouping);

struct Statistics {
  Instant first_submit;
  Instant last_end;
  Figures overall;
  // Sizes rise. Classes and users go by their share of the machine, the largest first.
  std::array<std::vector<Group>, groupings.size()> grouped;

  [[nodiscard]] const std::vector<Group>& groups(Grouping grouping) const {
    return grouped.at(static_cast<std::size_t>(grouping));
  }
};

// There is at least one fate.
Statistics summarise(std::span<const JobOutcome> fates, Amount procs);
// On the machine that wrote the log, over the jobs for which it says.
std::optional<double> recorded_mean_wait(const Trace& trace);

// The mean number of busy processors, and of waiting jobs, in each of `count` equal parts of the time.
std::vector<double> busy_procs_over_time(std::span<const JobOutcome> fates, Instant from, Instant to,
                                         std::size_t count);
std::vector<double> queue_length_over_time(std::span<const JobOutcome> fates, Instant from, Instant to,
                                           std::size_t count);

}  // namespace lanai::simulate
