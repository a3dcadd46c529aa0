#include "config/metric_names.hpp"

#include <array>

namespace lanai {
namespace {

constexpr auto metric_table = [] {
  using enum MetricInfo::Fold;
  return std::to_array<MetricInfo>({
      {"lanai_info", "version mode", sum, "Always 1"},
      {"lanai_start_time_seconds", "", sum, "When the daemon started"},
      {"lanai_scheduling_stopped", "", sum, "1 while an administrator has stopped scheduling"},
      {"lanai_state_saved", "", sum, "0 while the state cannot be saved, and nothing is started"},
      {"lanai_history_saved", "", sum, "0 while the history cannot be written"},
      {"lanai_unarchived_runs", "", sum, "Runs that have ended and that the archive lacks"},
      {"lanai_manager_up", "manager", each, "1 while the resource manager answers"},
      {"lanai_manager_age_seconds", "manager", each, "Since the resource manager was last read"},
      {"lanai_nodes", "state", sum, "Nodes by state"},
      {"lanai_up_slots", "", sum, "Processors in service"},
      {"lanai_active_slots", "", sum, "Processors that jobs have"},
      {"lanai_reserved_slots", "kind", sum, "Processors reserved for waiting jobs, or by a reservation in force"},
      {"lanai_idle_reserved_slots", "", sum, "Idle processors that only the jobs of a reservation may have"},
      {"lanai_utilization_ratio", "", sum, "Active processors over those in service"},
      {"lanai_jobs", "state class", sum, "Jobs by state and class"},
      {"lanai_queue_slots", "state class", sum, "Processors that those jobs have or ask for"},
      {"lanai_backlog_seconds", "class", sum, "Processors times walltime of the eligible jobs"},
      {"lanai_longest_wait_seconds", "class", most, "Of the eligible jobs"},
      {"lanai_sick_jobs", "cause", sum, "Jobs that have waited over three days, or for a dependency that is never met"},
      {"lanai_node_load", "node", each, "A node's load average"},
      {"lanai_node_slots", "node", each, "A node's processors"},
      {"lanai_node_active_slots", "node", each, "Those that jobs have"},
      {"lanai_node_memory_bytes", "node", each, "A node's memory"},
      {"lanai_node_free_memory_bytes", "node", each, "What is free of it"},
      {"lanai_node_swap_bytes", "node", each, "A node's swap; in PBS, with its memory"},
      {"lanai_node_free_swap_bytes", "node", each, "What is free of it"},
      {"lanai_node_free_disk_bytes", "node", each, "A node's free scratch space"},
      {"lanai_node_load_index", "node index", each, "Any other figure that a node reports"},
      {"lanai_job_cpu_seconds_total", "job_id user", each, "A running job's CPU time"},
      {"lanai_job_memory_bytes", "job_id user", each, "A running job's memory"},
      {"lanai_job_swap_bytes", "job_id user", each, "A running job's virtual memory"},
      {"lanai_requests_total", "", sum, "Requests from commands and other callers of the API"},
      {"lanai_queries_total", "about", sum, "Those that asked about a job, a node or the queue"},
      {"lanai_refused_requests_total", "", sum, "Those that were told to come again"},
      {"lanai_submissions_total", "", sum, "New jobs"},
      {"lanai_starts_total", "", sum, "Jobs that have started"},
      {"lanai_backfills_total", "", sum, "Those that were backfilled"},
      {"lanai_slowest_recent_seconds", "of", most, "The slowest pass, manager's call or response of the last minutes"},
      {"lanai_alerts", "alert", sum, "Episodes that have not cleared"},
  });
}();
static_assert(metric_table.size() == static_cast<std::size_t>(Metric::alerts) + 1);

constexpr auto condition_table = [] {
  using namespace std::chrono_literals;
  return std::to_array<ConditionInfo>({
      {"NODEIDLE", {}, {}, 1h},
      {"NODECLOSED", {}, {}, 0s},
      {"NODELOW", {}, 0.05, 5min},
      {"NODEBUSY", 1.5, {}, 10min},
      {"NODESTARVED", {}, {}, 30min},
      {"JOBIDLE", {}, 0.01, 30min},
      {"JOBINEFFICIENT", {}, 0.25, 1h},
      {"JOBOVERMEMORY", 1.5, {}, 0s},
      {"JOBUNDERMEMORY", {}, 0.1, 1h},
      {"JOBNEARLIMIT", 0.9, {}, 0s},
      {"JOBPASTLIMIT", 1, {}, 0s},
      {"JOBFLAPPING", 3, {}, 0s},
  });
}();
static_assert(condition_table.size() == static_cast<std::size_t>(Condition::job_flapping) + 1);

template <typename Enum>
std::optional<Enum> place_of(const auto& table, std::string_view wanted, auto key) {
  const auto found = std::ranges::find(table, wanted, key);
  return found != table.end() ? std::optional{static_cast<Enum>(found - table.begin())} : std::nullopt;
}

}  // namespace

std::span<const MetricInfo> all_metrics() { return metric_table; }

std::optional<Metric> metric_named(std::string_view name) {
  return place_of<Metric>(metric_table, name, &MetricInfo::name);
}

std::span<const ConditionInfo> all_conditions() { return condition_table; }

std::optional<Condition> condition_named(std::string_view word) {
  return place_of<Condition>(condition_table, word, &ConditionInfo::word);
}

}  // namespace lanai
