#include "daemon/monitor/metrics/load.hpp"

#include <utility>

namespace lanai {

void LoadMeter::Summary::add(double value, std::int64_t times) {
  if (times == 0) return;
  min = count == 0 ? value : std::min(min, value);
  max = std::max(max, value);
  last = value;
  count += times;
  sum += value * static_cast<double>(times);
}

void LoadMeter::count(Count which, SteadyTime now, std::int64_t times) {
  const std::scoped_lock lock{mutex_};
  advance_to(now);
  totals_.counts[which] += times;
  if (perfmon_.is_running) perfmon_.in_period[which] += times;
}

void LoadMeter::time(Timing which, SteadyClock::duration took, SteadyTime now) {
  const double seconds = std::chrono::duration<double>{took}.count();
  const std::scoped_lock lock{mutex_};
  advance_to(now);
  auto& histogram = totals_.timings[which];
  for (std::size_t bound = 0; bound < Histogram::bounds.size(); ++bound)
    histogram.up_to.at(bound) += seconds <= Histogram::bounds.at(bound) ? 1 : 0;
  ++histogram.count;
  histogram.sum += seconds;
  histogram.slowest_lately = std::max(histogram.slowest_lately, seconds);
  slowest_in_minute_[which] = std::max(slowest_in_minute_[which], seconds);
  if (perfmon_.is_running) perfmon_.timings[which].add(seconds);
}

LoadTotals LoadMeter::totals(SteadyTime now) {
  const std::scoped_lock lock{mutex_};
  advance_to(now);
  return totals_;
}

void LoadMeter::start_perfmon(Seconds period, Instant since, SteadyTime now) {
  const std::scoped_lock lock{mutex_};
  perfmon_ = {.is_running = true, .since = since, .period = period, .period_ends = now + period};
}

void LoadMeter::stop_perfmon(SteadyTime now) {
  const std::scoped_lock lock{mutex_};
  advance_to(now);
  perfmon_.is_running = false;
}

PerfmonReport LoadMeter::perfmon(SteadyTime now) {
  std::unique_lock lock{mutex_};
  advance_to(now);
  const auto figures = perfmon_;
  lock.unlock();
  PerfmonReport report{figures.is_running, to_epoch(figures.since), figures.period.count(),
                       figures.counts[Count::requests].count};
  if (figures.period == Seconds{0}) return report;
  const auto add_row = [&](std::string_view name, bool in_seconds, const Summary& summary, std::int64_t unfinished) {
    report.rows.push_back({std::string{name}, in_seconds, summary.last, summary.max, summary.min,
                           summary.sum / static_cast<double>(std::max<std::int64_t>(summary.count, 1)),
                           summary.sum + static_cast<double>(unfinished)});
  };
  for (const auto which : enum_values<Count>)
    add_row(enum_word(which), false, figures.counts[which], figures.in_period[which]);
  for (const auto which : enum_values<Timing>) add_row(enum_word(which), true, figures.timings[which], 0);
  return report;
}

// Closes the minutes and perfmon periods that have ended. Every call does this first, so no timer is needed.
void LoadMeter::advance_to(SteadyTime now) {
  using namespace std::chrono_literals;
  if (now >= minute_ends_) {
    for (const auto which : enum_values<Timing>) {
      const double slowest = std::exchange(slowest_in_minute_[which], 0);
      totals_.timings[which].slowest_lately = now < minute_ends_ + 1min ? slowest : 0;
    }
    minute_ends_ = now + 1min;
  }
  if (!perfmon_.is_running || now < perfmon_.period_ends) return;
  const auto empty_periods = (now - perfmon_.period_ends) / perfmon_.period;
  for (const auto which : enum_values<Count>) {
    perfmon_.counts[which].add(static_cast<double>(std::exchange(perfmon_.in_period[which], 0)));
    perfmon_.counts[which].add(0, empty_periods);
  }
  perfmon_.period_ends += (empty_periods + 1) * perfmon_.period;
}

}  // namespace lanai
