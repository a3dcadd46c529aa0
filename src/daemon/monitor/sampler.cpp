#include "daemon/monitor/sampler.hpp"

#include "storage/history/samples.hpp"

namespace lanai {
namespace {

using history::SampleWriter;

std::optional<double> figure(auto value) { return static_cast<double>(value); }
template <typename Value>
std::optional<double> figure(const std::optional<Value>& value) {
  return value ? figure(*value) : std::nullopt;
}

void sample_queues(const sqlite::Database& database, Gauges& gauges) {
  const auto now = gauges.observation().now;
  const auto& all = gauges.queue().all;
  const auto up = static_cast<double>(gauges.totals().procs_up);
  SampleWriter{database, history::cluster_samples, now}.add(
      "", {up, figure(gauges.totals().procs_active), figure(all.eligible().slots), figure(all.active().jobs),
           figure(all.eligible().jobs), all.backlog / std::max(up, 1.0) / 3600});
  SampleWriter writer{database, history::class_samples, now};
  for (const auto& [name, each] : gauges.queue().classes) {
    writer.add(name.view(), {figure(each.active().slots), figure(each.eligible().slots), figure(each.active().jobs),
                             figure(each.eligible().jobs)});
  }
}

void sample_nodes(const sqlite::Database& database, Gauges& gauges) {
  const auto& cluster = gauges.observation().status.view->cluster();
  SampleWriter writer{database, history::node_samples, gauges.observation().now};
  for (NodeIndex index = 0; index < cluster.nodes().size(); ++index) {
    const auto& node = cluster.nodes()[index];
    const auto active = figure(gauges.active_slots()[index]);
    if (node.state == NodeState::down) continue;
    if (cluster.loads().empty()) {
      writer.add(node.name.view(), {{}, active, {}, {}});
    } else {
      const auto& load = cluster.loads()[index];
      writer.add(node.name.view(), {load.load, active, figure(load.free_memory), figure(load.free_swap)});
    }
  }
}

void sample_jobs(const sqlite::Database& database, Gauges& gauges) {
  SampleWriter writer{database, history::job_samples, gauges.observation().status.view->plan().now};
  for (const auto& job : gauges.observation().status.view->cluster().jobs()) {
    const auto& used = job->used;
    if (!holds_nodes(job->state) || used == Consumption{}) continue;
    writer.add(job->short_id(),
               {used.cpu_time ? figure(used.cpu_time->count()) : std::nullopt, figure(used.memory), figure(used.swap)});
  }
}

}  // namespace

void Sampler::sample(const sqlite::Database& database, const Observation& observation) {
  const auto& status = observation.status;
  const auto& config = status.config->monitor.history;
  const auto now = observation.steady_now;
  const bool is_polled =
      status.view && std::ranges::any_of(status.managers, &std::string::empty, &ManagerStatus::fault);
  Gauges gauges{observation};
  if (queues_.expire(config.queue_interval, now)) {
    if (is_polled) sample_queues(database, gauges);
    sample_scheduler(database, observation);
  }
  if (nodes_.expire(config.node_interval, now) && is_polled) sample_nodes(database, gauges);
  if (jobs_.expire(config.job_interval, now) && is_polled) sample_jobs(database, gauges);
}

SteadyTime Sampler::next_due(const HistoryConfig& config) const {
  return std::min(
      {queues_.due(config.queue_interval), nodes_.due(config.node_interval), jobs_.due(config.job_interval)});
}

SteadyTime Sampler::Timer::due(Seconds interval) const {
  if (interval == Seconds{0}) return SteadyTime::max();
  return last_ ? *last_ + interval : SteadyTime{};
}

bool Sampler::Timer::expire(Seconds interval, SteadyTime now) {
  if (now < due(interval)) return false;
  last_ = now;
  return true;
}

// Each figure is the mean over the time since the previous sample.
void Sampler::sample_scheduler(const sqlite::Database& database, const Observation& observation) {
  const auto& load = observation.load;
  const auto before = std::exchange(last_load_, load);
  const auto since = std::exchange(last_load_at_, observation.steady_now);
  if (!since) return;
  const auto mean = [&](Timing which) -> std::optional<double> {
    const auto count = load[which].count - before[which].count;
    return count > 0 ? figure((load[which].sum - before[which].sum) / static_cast<double>(count)) : std::nullopt;
  };
  const double seconds = std::chrono::duration<double>{observation.steady_now - *since}.count();
  SampleWriter{database, history::scheduler_samples, observation.now}.add(
      "", {static_cast<double>(load[Count::requests] - before[Count::requests]) / seconds, mean(Timing::pass),
           mean(Timing::manager), mean(Timing::response)});
}

}  // namespace lanai
