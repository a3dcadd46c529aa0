// LoadMeter counts what the scheduler is asked to do and times how long it takes. It keeps totals since the daemon's
// start for the metrics, and, while `lanai perfmon` runs, statistics for each of perfmon's periods.
#pragma once

#include <array>
#include <mutex>

#include "base/record.hpp"
#include "base/time.hpp"
#include "protocol/history_report.hpp"

namespace lanai {

// What is counted. The enumerators' names appear in perfmon's report and the dashboard's JSON.
enum class Count : std::uint8_t {
  requests,
  job_queries,
  node_queries,
  queue_queries,
  refusals,  // requests that were refused with HTTP status 429, "too many requests"
  submissions,
  starts,
  backfills
};
LANAI_ENUM(Count, requests, job_queries, node_queries, queue_queries, refusals, submissions, starts, backfills)

// What is timed: a scheduling pass, a call to a resource manager, and the answer to a request.
enum class Timing : std::uint8_t { pass, manager, response };
LANAI_ENUM(Timing, pass, manager, response)

// One value for each enumerator.
template <typename Enum, typename Value>
struct PerEnumerator {
  [[nodiscard]] Value& operator[](Enum which) { return values.at(static_cast<std::size_t>(which)); }
  [[nodiscard]] const Value& operator[](Enum which) const { return values.at(static_cast<std::size_t>(which)); }

  std::array<Value, enum_values<Enum>.size()> values{};
};

// A cumulative histogram of durations, as Prometheus defines it. All durations are in seconds.
struct Histogram {
  static constexpr std::array bounds{0.001, 0.005, 0.025, 0.1, 0.25, 1.0, 2.5, 10.0, 60.0};

  std::array<std::int64_t, bounds.size()> up_to{};  // up_to[i] counts the durations <= bounds[i]
  std::int64_t count = 0;
  double sum = 0;
  double slowest_lately = 0;  // the longest duration in this minute or the previous one
};

// Since the daemon's start.
struct LoadTotals {
  PerEnumerator<Count, std::int64_t> counts;
  PerEnumerator<Timing, Histogram> timings;

  [[nodiscard]] std::int64_t operator[](Count which) const { return counts[which]; }
  [[nodiscard]] const Histogram& operator[](Timing which) const { return timings[which]; }
};

// Thread-safe. The scheduling thread calls it too, so nothing but arithmetic is done under its lock.
class LoadMeter {
 public:
  void count(Count which, SteadyTime now, std::int64_t times = 1);
  void time(Timing which, SteadyClock::duration took, SteadyTime now);
  [[nodiscard]] LoadTotals totals(SteadyTime now);

  // Discards any earlier perfmon statistics. `since` is the wall-clock time that the report gives as the start.
  void start_perfmon(Seconds period, Instant since, SteadyTime now);
  // The statistics stay available until the next start.
  void stop_perfmon(SteadyTime now);
  [[nodiscard]] PerfmonReport perfmon(SteadyTime now);

 private:
  // Statistics of a sequence of values.
  struct Summary {
    void add(double value, std::int64_t times = 1);

    std::int64_t count = 0;
    double last = 0;
    double max = 0;
    double min = 0;
    double sum = 0;
  };

  struct Perfmon {
    bool is_running = false;
    Instant since;
    Seconds period{};
    SteadyTime period_ends;
    PerEnumerator<Count, std::int64_t> in_period;  // the counts of the period in progress
    PerEnumerator<Count, Summary> counts;          // one value for each finished period
    PerEnumerator<Timing, Summary> timings;        // one value for each timed operation
  };

  void advance_to(SteadyTime now);

  std::mutex mutex_;
  LoadTotals totals_;
  SteadyTime minute_ends_;
  PerEnumerator<Timing, double> slowest_in_minute_;
  Perfmon perfmon_;
};

}  // namespace lanai
