// The figures that are watched: the metrics, and the conditions of nodes and jobs. Their names are a public interface.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "base/time.hpp"

namespace lanai {

// In the order of all_metrics().
enum class Metric : std::uint8_t {
  info,
  start_time,
  stopped,
  state_saved,
  history_saved,
  unarchived,
  manager_up,
  manager_age,
  nodes,
  slots_up,
  slots_active,
  reserved_slots,
  idle_reserved_slots,
  utilization,
  jobs,
  queue_slots,
  backlog,
  longest_wait,
  sick_jobs,
  node_load,
  node_slots,
  node_active_slots,
  node_memory,
  node_free_memory,
  node_swap,
  node_free_swap,
  node_free_disk,
  node_index,
  job_cpu,
  job_memory,
  job_swap,
  requests,
  queries,
  refusals,
  submissions,
  starts,
  backfills,
  slowest,
  alerts,
};

struct MetricInfo {
  // What an alert makes of several series.
  enum class Fold : std::uint8_t { each, sum, most };

  std::string_view name;
  std::string_view labels;  // blank-separated
  Fold fold;
  std::string_view help;

  [[nodiscard]] bool is_counter() const { return name.ends_with("_total"); }
};

std::span<const MetricInfo> all_metrics();
inline const MetricInfo& info_on(Metric metric) { return all_metrics()[static_cast<std::size_t>(metric)]; }
std::optional<Metric> metric_named(std::string_view name);

// In the order of all_conditions().
enum class Condition : std::uint8_t {
  node_idle,
  node_closed,
  node_low,
  node_busy,
  node_starved,
  job_idle,
  job_inefficient,
  job_over_memory,
  job_under_memory,
  job_near_limit,
  job_past_limit,
  job_flapping,
};

// One without a bound just holds or does not.
struct ConditionInfo {
  std::string_view word;
  std::optional<double> above;
  std::optional<double> below;
  Seconds lasting;

  [[nodiscard]] bool is_of_nodes() const { return word.starts_with("NODE"); }
  [[nodiscard]] std::string_view labels() const { return is_of_nodes() ? "node" : "job_id user class"; }
};

std::span<const ConditionInfo> all_conditions();
inline const ConditionInfo& info_on(Condition condition) {
  return all_conditions()[static_cast<std::size_t>(condition)];
}
std::optional<Condition> condition_named(std::string_view word);

}  // namespace lanai
