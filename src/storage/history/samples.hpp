// Samples are figures that the Sampler writes to history.db at intervals, and from which the dashboard draws graphs.
// Each kind of sample has a table, whose rows also hold the time and the subject: a class, a node, a job, or "".
// "Slots" are processors, and an empty figure was not measured.
#pragma once

#include <array>

#include "storage/record_table.hpp"

namespace lanai::history {

struct ClusterSample {
  static constexpr std::string_view table = "cluster_samples";

  std::optional<double> up_slots;
  std::optional<double> active_slots;
  std::optional<double> waiting_slots;  // requested by the eligible jobs
  std::optional<double> running_jobs;
  std::optional<double> waiting_jobs;
  std::optional<double> backlog_hours;  // the eligible jobs' processor-hours / up_slots

  LANAI_FIELDS(up_slots, active_slots, waiting_slots, running_jobs, waiting_jobs, backlog_hours)
};

struct ClassSample {
  static constexpr std::string_view table = "class_samples";

  std::optional<double> active_slots;
  std::optional<double> waiting_slots;
  std::optional<double> running_jobs;
  std::optional<double> waiting_jobs;

  LANAI_FIELDS(active_slots, waiting_slots, running_jobs, waiting_jobs)
};

// Means over the time since the previous sample.
struct SchedulerSample {
  static constexpr std::string_view table = "scheduler_samples";

  std::optional<double> request_rate;  // per second
  std::optional<double> pass_seconds;
  std::optional<double> manager_seconds;  // of a call to a resource manager
  std::optional<double> response_seconds;

  LANAI_FIELDS(request_rate, pass_seconds, manager_seconds, response_seconds)
};

struct NodeSample {
  static constexpr std::string_view table = "node_samples";

  std::optional<double> load;
  std::optional<double> active_slots;
  std::optional<double> free_memory;  // bytes
  std::optional<double> free_swap;    // bytes

  LANAI_FIELDS(load, active_slots, free_memory, free_swap)
};

struct JobSample {
  static constexpr std::string_view table = "job_samples";

  std::optional<double> cpu_time;  // seconds, since the job's start
  std::optional<double> memory;    // bytes
  std::optional<double> swap;      // bytes

  LANAI_FIELDS(cpu_time, memory, swap)
};

// One of the types above, as a value.
struct SampleKind {
  std::string_view table;
  const std::vector<std::string_view>& (*figures)();  // the names of its fields
};

inline constexpr SampleKind cluster_samples{ClusterSample::table, field_names_of<ClusterSample>};
inline constexpr SampleKind class_samples{ClassSample::table, field_names_of<ClassSample>};
inline constexpr SampleKind scheduler_samples{SchedulerSample::table, field_names_of<SchedulerSample>};
inline constexpr SampleKind node_samples{NodeSample::table, field_names_of<NodeSample>};
inline constexpr SampleKind job_samples{JobSample::table, field_names_of<JobSample>};
inline constexpr std::array sample_kinds{cluster_samples, class_samples, scheduler_samples, node_samples, job_samples};

// Use the result as in write(sample, time, subject).
template <typename Sample>
sqlite::RecordWriter<Sample> sample_writer(const sqlite::Database& database) {
  return {database, {{.name = Sample::table, .extra_columns = {"at", "about"}}}};
}

// The points of a graph. Each figure has one value for each of the times, which are seconds since 1970.
struct Series {
  std::vector<std::int64_t> times;
  Named<std::vector<std::optional<double>>> figures;

  LANAI_FIELDS(times, figures)
};

// Divides `time` into about `points` equal steps, and gives the mean of the subject's samples in each step that has
// any.
Series read_series(const sqlite::Database& database, const SampleKind& kind, std::string_view about, Window time,
                   std::int64_t points);

}  // namespace lanai::history
