#include "offline/simulate/statistics.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <map>
#include <unordered_map>

namespace lanai::simulate {
namespace {

constexpr Seconds slowdown_bound{10};

double real(Seconds time) { return static_cast<double>(time.count()); }

class Sums {
 public:
  void add(const JobOutcome& fate) {
    const auto run = fate.run;
    waits_.push_back(fate.wait());
    wait_ += real(fate.wait());
    slowdown_ += std::max(1.0, real(fate.wait() + run) / real(std::max(run, slowdown_bound)));
    work_ += real(run) * static_cast<double>(fate.procs);
  }

  Figures figures(double capacity) {
    const auto count = std::ssize(waits_);
    const auto percentile = [&](std::ptrdiff_t percent) {
      const auto place = waits_.begin() + (((percent * count) + 99) / 100) - 1;
      std::ranges::nth_element(waits_, place);
      return *place;
    };
    return {.jobs = count,
            .mean_wait = wait_ / static_cast<double>(count),
            .median_wait = percentile(50),
            .p99_wait = percentile(99),
            .max_wait = std::ranges::max(waits_),
            .mean_bounded_slowdown = slowdown_ / static_cast<double>(count),
            .utilisation = work_ / capacity};
  }

 private:
  std::vector<Seconds> waits_;
  double wait_ = 0;
  double slowdown_ = 0;
  double work_ = 0;
};

std::vector<Group> by_credential(std::span<const JobOutcome> fates, Name Credentials::* credential, double capacity) {
  std::unordered_map<Name, Sums> sums;
  for (const auto& fate : fates) sums[fate.job->credentials.*credential].add(fate);
  std::vector<Group> groups;
  groups.reserve(sums.size());
  for (auto& [name, each] : sums) groups.push_back({name.str(), each.figures(capacity)});
  std::ranges::sort(groups, {}, [](const Group& group) { return std::pair{-group.figures.utilisation, group.name}; });
  return groups;
}

std::vector<Group> by_size(std::span<const JobOutcome> fates, double capacity) {
  std::map<std::uint64_t, Sums> sums;
  for (const auto& fate : fates) sums[std::bit_ceil(static_cast<std::uint64_t>(fate.procs))].add(fate);
  std::vector<Group> groups;
  groups.reserve(sums.size());
  for (auto& [most, each] : sums) {
    groups.push_back(
        {most <= 2 ? std::to_string(most) : fmt::format("{}-{}", (most / 2) + 1, most), each.figures(capacity)});
  }
  return groups;
}

// Adds up things that each have a height for a while.
class Series {
 public:
  Series(Instant from, Instant to, std::size_t count)
      : from_{from}, parts_per_second_{static_cast<double>(count) / real(to - from)}, steps_(count + 2) {}

  void add(Instant start, Instant end, double height) {
    step(start, height);
    step(end, -height);
  }

  std::vector<double> means() && {
    for (std::size_t part = 1; part < steps_.size(); ++part) steps_[part] += steps_[part - 1];
    steps_.resize(steps_.size() - 2);
    for (auto& mean : steps_) mean = std::max(mean, 0.0);
    return std::move(steps_);
  }

 private:
  // The part in which it falls gets a share, and the later ones all of it.
  void step(Instant when, double height) {
    const double place = real(when - from_) * parts_per_second_;
    const auto part = static_cast<std::size_t>(place);
    const double passed = place - static_cast<double>(part);
    steps_[part] += height * (1 - passed);
    steps_[part + 1] += height * passed;
  }

  Instant from_;
  double parts_per_second_;
  std::vector<double> steps_;
};

}  // namespace

std::string_view to_string(Grouping grouping) {
  constexpr std::array<std::string_view, groupings.size()> words{"class", "size", "user"};
  return words.at(static_cast<std::size_t>(grouping));
}

Statistics summarise(std::span<const JobOutcome> fates, Amount procs) {
  const auto first_submit = fates.front().submitted;
  const auto last_end = std::ranges::max(fates, {}, &JobOutcome::end).end();
  const double capacity = static_cast<double>(procs) * real(last_end - first_submit);
  Sums all;
  for (const auto& fate : fates) all.add(fate);
  return {first_submit,
          last_end,
          all.figures(capacity),
          {by_credential(fates, &Credentials::queue, capacity), by_size(fates, capacity),
           by_credential(fates, &Credentials::user, capacity)}};
}

std::optional<double> recorded_mean_wait(const Trace& trace) {
  double total = 0;
  double jobs = 0;
  for (const auto& job : trace.jobs) {
    if (!job.started) continue;
    total += real(std::max(*job.started - job.submitted, Seconds{0}));
    ++jobs;
  }
  return jobs > 0 ? std::optional{total / jobs} : std::nullopt;
}

std::vector<double> busy_procs_over_time(std::span<const JobOutcome> fates, Instant from, Instant to,
                                         std::size_t count) {
  Series series{from, to, count};
  for (const auto& fate : fates) series.add(fate.started, fate.end(), static_cast<double>(fate.procs));
  return std::move(series).means();
}

std::vector<double> queue_length_over_time(std::span<const JobOutcome> fates, Instant from, Instant to,
                                           std::size_t count) {
  Series series{from, to, count};
  for (const auto& fate : fates) series.add(fate.submitted, fate.started, 1);
  return std::move(series).means();
}

}  // namespace lanai::simulate
