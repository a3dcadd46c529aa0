// The load on the scheduler: what it has been asked and how long it took, since its start and for perfmon.
#pragma once

#include <array>
#include <mutex>

#include "base/time.hpp"
#include "protocol/history_report.hpp"

namespace lanai {

enum class Count : std::uint8_t {
  requests,
  job_queries,
  node_queries,
  queue_queries,
  refusals,
  submissions,
  starts,
  backfills
};
enum class Timing : std::uint8_t { pass, manager, response };
// In those orders.
inline constexpr std::array<std::string_view, 8> count_words{"requests", "job_queries", "node_queries", "queue_queries",
                                                             "refusals", "submissions", "starts",       "backfills"};
inline constexpr std::array<std::string_view, 3> timing_words{"pass", "manager", "response"};

struct Histogram {
  static constexpr std::array bounds{0.001, 0.005, 0.025, 0.1, 0.25, 1.0, 2.5, 10.0, 60.0};

  std::array<std::int64_t, bounds.size()> up_to{};  // each bound
  std::int64_t count = 0;
  double sum = 0;
  double slowest_lately = 0;  // in this minute or the last
};

struct LoadTotals {
  std::array<std::int64_t, count_words.size()> counts{};
  std::array<Histogram, timing_words.size()> timings;

  [[nodiscard]] std::int64_t operator[](Count which) const { return counts.at(static_cast<std::size_t>(which)); }
  [[nodiscard]] const Histogram& operator[](Timing which) const { return timings.at(static_cast<std::size_t>(which)); }
};

// Called from many threads at once, the loop's among them, so no call does more than some arithmetic.
class Load {
 public:
  void count(Count which, SteadyTime now, std::int64_t times = 1);
  void time(Timing which, SteadyClock::duration took, SteadyTime now);
  [[nodiscard]] LoadTotals totals(SteadyTime now);

  // Begins its figures afresh.
  void start_perfmon(Seconds period, Instant since, SteadyTime now);
  void stop_perfmon(SteadyTime now);
  [[nodiscard]] PerfmonReport perfmon(SteadyTime now);

 private:
  struct Spread {
    void add(double value, std::int64_t times = 1);

    std::int64_t count = 0;
    double last = 0;
    double most = 0;
    double least = 0;
    double sum = 0;
  };

  struct Perfmon {
    bool is_running = false;
    Instant since;
    Seconds period{};
    SteadyTime period_ends;
    std::array<std::int64_t, count_words.size()> in_period{};
    std::array<Spread, count_words.size()> counts;
    std::array<Spread, timing_words.size()> timings;
  };

  void advance_to(SteadyTime now);

  std::mutex mutex_;
  LoadTotals totals_;
  SteadyTime minute_ends_;
  std::array<double, timing_words.size()> slowest_in_minute_{};
  Perfmon perfmon_;
};

}  // namespace lanai
