// Figures that are noted at intervals, and series of them for graphs.
#pragma once

#include <array>

#include "base/record.hpp"
#include "storage/sqlite.hpp"

namespace lanai::history {

struct SampleKind {
  std::string_view table;
  std::string_view figures;  // its columns, blank-separated
};

inline constexpr SampleKind cluster_samples{
    "cluster_samples", "up_slots active_slots waiting_slots running_jobs waiting_jobs backlog_hours"};
inline constexpr SampleKind class_samples{"class_samples", "active_slots waiting_slots running_jobs waiting_jobs"};
inline constexpr SampleKind scheduler_samples{"scheduler_samples",
                                              "request_rate pass_seconds manager_seconds response_seconds"};
inline constexpr SampleKind node_samples{"node_samples", "load active_slots free_memory free_swap"};
inline constexpr SampleKind job_samples{"job_samples", "cpu_time memory swap"};
inline constexpr std::array sample_kinds{cluster_samples, class_samples, scheduler_samples, node_samples, job_samples};

class SampleWriter {
 public:
  SampleWriter(const sqlite::Database& database, const SampleKind& kind, Instant at);
  // In the order of the kind's figures; none for one that is not measured.
  void add(std::string_view about, std::initializer_list<std::optional<double>> figures);

 private:
  sqlite::Statement insert_;
  Instant at_;
};

struct Series {
  std::vector<std::int64_t> times;
  Named<std::vector<std::optional<double>>> figures;

  LANAI_FIELDS(times, figures)
};

// With at most so many points, each the mean of the samples that it stands for.
Series read_series(const sqlite::Database& database, const SampleKind& kind, std::string_view about, Window time,
                   std::int64_t points);

}  // namespace lanai::history
