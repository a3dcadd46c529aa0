#include "daemon/monitor/metrics/gauges.hpp"

#include "base/text.hpp"
#include "explain/reports/reporter.hpp"
#include "explain/reports/reservations.hpp"

namespace lanai {
namespace {

void give(const Gauges::Sink& sink, auto value, const auto&... labels) {
  const std::array<std::string_view, sizeof...(labels)> values{labels...};
  sink(values, static_cast<double>(value));
}

// A size of 0 is not known.
std::optional<Amount> if_known(Amount size) { return size > 0 ? std::optional{size} : std::nullopt; }

std::optional<Amount> size_on_node(Metric metric, const Node& node, const NodeLoad& load) {
  switch (metric) {
    case Metric::node_slots: return node.configured.procs();
    case Metric::node_memory: return if_known(node.configured[resource::memory]);
    case Metric::node_swap: return if_known(node.configured[resource::swap]);
    case Metric::node_free_memory: return load.free_memory;
    case Metric::node_free_swap: return load.free_swap;
    case Metric::node_free_disk: return load.free_disk;
    default: return std::nullopt;
  }
}

}  // namespace

void Gauges::read(Metric metric, const Sink& sink) {
  if (metric < Metric::nodes) {
    read_daemon(metric, sink);
  } else if (metric >= Metric::requests) {
    read_load(metric, sink);
  } else if (!seen_.status.view) {
    return;
  } else if (metric >= Metric::job_cpu) {
    read_jobs(metric, sink);
  } else if (metric >= Metric::node_load) {
    read_nodes(metric, sink);
  } else if (metric >= Metric::jobs) {
    read_classes(metric, sink);
  } else {
    read_cluster(metric, sink);
  }
}

const QueueFigures& Gauges::queue() { return queue_ ? *queue_ : queue_.emplace(*seen_.status.view, seen_.now); }

const QueueReport& Gauges::totals() {
  return totals_ ? *totals_ : totals_.emplace(Reporter{*seen_.status.view}.totals());
}

const std::vector<Amount>& Gauges::active_slots() {
  return active_slots_ ? *active_slots_ : active_slots_.emplace(procs_on_nodes(seen_.status.view->cluster()));
}

void Gauges::read_daemon(Metric metric, const Sink& sink) const {
  const auto& status = seen_.status;
  const auto& config = *status.config;
  if (metric == Metric::info) give(sink, 1, PACKAGE_VERSION, config.mode.value == ServerMode::test ? "TEST" : "NORMAL");
  if (metric == Metric::start_time) give(sink, to_epoch(seen_.started));
  if (metric == Metric::stopped) give(sink, status.controls.is_stopped(seen_.now));
  if (metric == Metric::state_saved) give(sink, status.store_fault.empty());
  if (metric == Metric::history_saved) give(sink, seen_.health.history_fault.empty());
  if (metric == Metric::unarchived && config.monitor.archive.is_on()) give(sink, seen_.health.unarchived);
  for (std::size_t place = 0; place < status.managers.size(); ++place) {
    const auto& manager = status.managers[place];
    const auto label = config.managers[place].label();
    const auto age = status.age_of(manager, seen_.now - seen_.started, seen_.steady_now);
    if (metric == Metric::manager_up) give(sink, manager.fault.empty(), label);
    if (metric == Metric::manager_age) give(sink, age.count(), label);
  }
}

void Gauges::read_load(Metric metric, const Sink& sink) const {
  const auto& load = seen_.load;
  switch (metric) {
    case Metric::requests: give(sink, load[Count::requests]); break;
    case Metric::refusals: give(sink, load[Count::refusals]); break;
    case Metric::submissions: give(sink, load[Count::submissions]); break;
    case Metric::starts: give(sink, load[Count::starts]); break;
    case Metric::backfills: give(sink, load[Count::backfills]); break;
    case Metric::queries:
      give(sink, load[Count::job_queries], "job");
      give(sink, load[Count::node_queries], "node");
      give(sink, load[Count::queue_queries], "queue");
      break;
    case Metric::slowest:
      for (std::size_t place = 0; place < timing_words.size(); ++place)
        give(sink, load.timings.at(place).slowest_lately, timing_words.at(place));
      break;
    default:
      for (const auto& [alert, count] : seen_.health.episodes) give(sink, count, alert);
  }
}

void Gauges::read_cluster(Metric metric, const Sink& sink) {
  switch (metric) {
    case Metric::slots_up: give(sink, totals().procs_up); break;
    case Metric::slots_active: give(sink, totals().procs_active); break;
    case Metric::reserved_slots: read_reserved(sink); break;
    case Metric::idle_reserved_slots: give(sink, totals().procs_reserved); break;
    case Metric::utilization:
      give(sink,
           static_cast<double>(totals().procs_active) / static_cast<double>(std::max<Amount>(totals().procs_up, 1)));
      break;
    default:
      for (const auto& [state, count] : seen_.status.stats.nodes.history()->counts()) give(sink, count, state);
  }
}

void Gauges::read_reserved(const Sink& sink) {
  const auto& view = *seen_.status.view;
  Amount standing = 0;
  Amount administrative = 0;
  for (const auto& each : *view.plan().reservations) {
    if (each.window.contains(seen_.now)) (each.standing ? standing : administrative) += summarise(view, each).procs;
  }
  give(sink, queue().all.sum(Standing::reserved, Standing::reserved).slots, "job");
  give(sink, standing, "standing");
  give(sink, administrative, "administrative");
}

void Gauges::read_classes(Metric metric, const Sink& sink) {
  if (metric == Metric::sick_jobs) {
    give(sink, queue().long_waiting, "waiting");
    give(sink, count_hopeless(*seen_.status.view), "dependency");
  }
  for (const auto& [name, figures] : queue().classes) {
    if (metric == Metric::backlog) give(sink, figures.backlog, name.view());
    if (metric == Metric::longest_wait) give(sink, figures.longest_wait.count(), name.view());
    for (std::size_t place = 0; place < figures.by_state.size(); ++place) {
      const auto state = to_string(static_cast<Standing>(place));
      if (metric == Metric::jobs) give(sink, figures.by_state.at(place).jobs, state, name.view());
      if (metric == Metric::queue_slots) give(sink, figures.by_state.at(place).slots, state, name.view());
    }
  }
}

// What a node that is down last measured is stale.
void Gauges::read_nodes(Metric metric, const Sink& sink) {
  const auto& cluster = seen_.status.view->cluster();
  const NodeLoad unmeasured;
  for (NodeIndex index = 0; index < cluster.nodes().size(); ++index) {
    const auto& node = cluster.nodes()[index];
    const auto name = node.name.view();
    const bool is_measured = !cluster.loads().empty() && node.state != NodeState::down;
    const auto& load = is_measured ? cluster.loads()[index] : unmeasured;
    if (const auto size = size_on_node(metric, node, load)) give(sink, *size, name);
    if (metric == Metric::node_load && is_measured) give(sink, load.load, name);
    if (metric == Metric::node_active_slots) give(sink, active_slots()[index], name);
    if (metric != Metric::node_index) continue;
    for (const auto& each : load.indices) {
      if (&*std::ranges::find(load.indices, each.name, &LoadIndex::name) == &each)
        give(sink, each.value, name, each.name.view());
    }
  }
}

void Gauges::read_jobs(Metric metric, const Sink& sink) const {
  for (const auto& job : seen_.status.view->cluster().jobs()) {
    if (!holds_nodes(job->state)) continue;
    const auto& used = job->used;
    auto value = if_known(metric == Metric::job_memory ? used.memory : used.swap);
    if (metric == Metric::job_cpu) value = used.cpu_time ? std::optional{used.cpu_time->count()} : std::nullopt;
    if (value) give(sink, *value, job->short_id(), job->credentials.user.view());
  }
}

}  // namespace lanai
