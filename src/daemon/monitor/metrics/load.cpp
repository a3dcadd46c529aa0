#include "daemon/monitor/metrics/load.hpp"

#include <utility>

namespace lanai {

void Load::Spread::add(double value, std::int64_t times) {
  if (times == 0) return;
  least = count == 0 ? value : std::min(least, value);
  most = std::max(most, value);
  last = value;
  count += times;
  sum += value * static_cast<double>(times);
}

void Load::count(Count which, SteadyTime now, std::int64_t times) {
  const auto place = static_cast<std::size_t>(which);
  const std::scoped_lock lock{mutex_};
  advance_to(now);
  totals_.counts.at(place) += times;
  if (perfmon_.is_running) perfmon_.in_period.at(place) += times;
}

void Load::time(Timing which, SteadyClock::duration took, SteadyTime now) {
  const auto place = static_cast<std::size_t>(which);
  const double seconds = std::chrono::duration<double>{took}.count();
  const std::scoped_lock lock{mutex_};
  advance_to(now);
  auto& histogram = totals_.timings.at(place);
  for (std::size_t bound = 0; bound < Histogram::bounds.size(); ++bound)
    histogram.up_to.at(bound) += seconds <= Histogram::bounds.at(bound) ? 1 : 0;
  ++histogram.count;
  histogram.sum += seconds;
  histogram.slowest_lately = std::max(histogram.slowest_lately, seconds);
  slowest_in_minute_.at(place) = std::max(slowest_in_minute_.at(place), seconds);
  if (perfmon_.is_running) perfmon_.timings.at(place).add(seconds);
}

LoadTotals Load::totals(SteadyTime now) {
  const std::scoped_lock lock{mutex_};
  advance_to(now);
  return totals_;
}

void Load::start_perfmon(Seconds period, Instant since, SteadyTime now) {
  const std::scoped_lock lock{mutex_};
  perfmon_ = {.is_running = true, .since = since, .period = period, .period_ends = now + period};
}

void Load::stop_perfmon(SteadyTime now) {
  const std::scoped_lock lock{mutex_};
  advance_to(now);
  perfmon_.is_running = false;
}

PerfmonReport Load::perfmon(SteadyTime now) {
  std::unique_lock lock{mutex_};
  advance_to(now);
  const auto figures = perfmon_;
  lock.unlock();
  PerfmonReport report{figures.is_running, to_epoch(figures.since), figures.period.count(),
                       figures.counts.front().count};
  if (figures.period == Seconds{0}) return report;
  const auto add_row = [&](std::string_view name, bool in_seconds, const Spread& spread, std::int64_t more) {
    report.rows.push_back({std::string{name}, in_seconds, spread.last, spread.most, spread.least,
                           spread.sum / static_cast<double>(std::max<std::int64_t>(spread.count, 1)),
                           spread.sum + static_cast<double>(more)});
  };
  for (std::size_t place = 0; place < count_words.size(); ++place)
    add_row(count_words.at(place), false, figures.counts.at(place), figures.in_period.at(place));
  for (std::size_t place = 0; place < timing_words.size(); ++place)
    add_row(timing_words.at(place), true, figures.timings.at(place), 0);
  return report;
}

// Periods are closed when they are next looked at, so nothing needs a timer.
void Load::advance_to(SteadyTime now) {
  using namespace std::chrono_literals;
  if (now >= minute_ends_) {
    for (std::size_t place = 0; place < timing_words.size(); ++place) {
      const double slowest = std::exchange(slowest_in_minute_.at(place), 0);
      totals_.timings.at(place).slowest_lately = now < minute_ends_ + 1min ? slowest : 0;
    }
    minute_ends_ = now + 1min;
  }
  if (!perfmon_.is_running || now < perfmon_.period_ends) return;
  const auto empty_periods = (now - perfmon_.period_ends) / perfmon_.period;
  for (std::size_t place = 0; place < count_words.size(); ++place) {
    perfmon_.counts.at(place).add(static_cast<double>(std::exchange(perfmon_.in_period.at(place), 0)));
    perfmon_.counts.at(place).add(0, empty_periods);
  }
  perfmon_.period_ends += (empty_periods + 1) * perfmon_.period;
}

}  // namespace lanai
