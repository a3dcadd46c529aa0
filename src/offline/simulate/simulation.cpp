#include "offline/simulate/simulation.hpp"

#include <algorithm>
#include <utility>

#include "base/error.hpp"
#include "base/text.hpp"
#include "config/loader.hpp"
#include "config/node_check.hpp"
#include "offline/simulate/progress_line.hpp"

namespace lanai::simulate {
namespace {

Path in_home(const SimulationOptions& options, const std::string& file) {
  return (options.home.empty() ? options.configs.front().parent_path() : options.home) / file;
}

// True if the simulation is set up by SERVERMODE SIMULATION, not by --trace. Maui's defaults then apply: the files
// "workload" and "resource", and a queue of constant depth.
bool is_mauis_simulation(const SimulationOptions& options, const Config& config) {
  return options.traces.empty() && config.mode.value == ServerMode::simulation;
}

Trace choose_trace(const SimulationOptions& options, const Config& config) {
  if (!options.traces.empty()) return read_trace(options.traces, options.on_unreadable);
  const auto& named = config.simulation.workload_file;
  if (!named && !is_mauis_simulation(options, config)) {
    throw Error{"there is no log to replay: give --trace, or set SIMWORKLOADTRACEFILE"};
  }
  return read_trace({in_home(options, named.value_or("workload"))}, options.on_unreadable);
}

ReplayCluster choose_cluster(const SimulationOptions& options, const Config& config, const Trace& trace,
                             std::vector<std::string>& notes) {
  if (options.procs > 0) return pool_of(options.procs, "");
  if (auto uniform = parse_uniform_nodes(options.nodes)) return std::move(*uniform);
  if (!options.nodes.empty()) return read_replay_cluster(options.nodes, options.queues);
  const auto& named = config.simulation.resource_file;
  const auto file = in_home(options, named.value_or("resource"));
  std::error_code ignored;
  const bool file_exists = (named || is_mauis_simulation(options, config)) && std::filesystem::exists(file, ignored);
  if (options.traces.empty() ? named || file_exists : file_exists && !trace.max_procs) return read_replay_cluster(file);
  if (trace.max_procs) return pool_of(*trace.max_procs, ", the log's MaxProcs");
  if (named) notes.push_back(fmt::format("there is no {}, which SIMRESOURCETRACEFILE names", file.string()));
  notes.emplace_back(
      "the machine's size is a guess, and waits depend on it more than on anything; give --nodes or --procs");
  return pool_of(peak_procs(trace), ", the most that the log shows in use at once");
}

void check_outputs(const SimulationOptions& options, const Simulation& simulation) {
  std::vector<Path> taken{simulation.cluster.file, options.queues};
  for (const auto* files : {&options.configs, &simulation.trace.files})
    taken.insert(taken.end(), files->begin(), files->end());
  for (const auto& output : options.outputs) {
    for (const auto& other : taken) {
      if (std::error_code ignored; output == other || std::filesystem::equivalent(output, other, ignored)) {
        throw Error{"{} is in use already, and would be written over", output.string()};
      }
    }
    require_writable(output);
    taken.push_back(output);
  }
}

// Only the first configuration's log and cluster are used. Adds a note if another configuration names others.
void note_other_traces(const std::string& name, const SimulationConfig& own, const SimulationConfig& first,
                       Simulation& simulation) {
  for (const auto file : {&SimulationConfig::workload_file, &SimulationConfig::resource_file}) {
    if (const auto& named = own.*file; named && named != first.*file) {
      simulation.notes.push_back(
          fmt::format("{} names {}, which is not read: all are replayed as the first is", name, *named));
    }
  }
}

void note_config(const std::string& name, const LoadedConfig& loaded, Arrivals arrivals, Simulation& simulation) {
  const auto warnings = std::ranges::count(loaded.diagnostics, Severity::warning, &Diagnostic::severity);
  if (warnings > 0) {
    simulation.notes.push_back(fmt::format("{} has {}, so not all of it may have been applied; see lanai check-config",
                                           name, counted(warnings, "warning")));
  }
  if (simulation.cluster.kind == ReplayCluster::Kind::pool && loaded.config.nodes.access.value != NodeAccess::shared) {
    simulation.notes.push_back(fmt::format("NODEACCESSPOLICY in {} means nothing in a pool; give --nodes", name));
  }
  if (arrivals == Arrivals::as_recorded) return;
  simulation.notes.push_back(fmt::format(
      "under {}, jobs arrive so as to keep {} queued; SIMJOBSUBMISSIONPOLICY NORMAL gives them their recorded times",
      name, counted(loaded.config.simulation.depth, arrivals == Arrivals::by_jobs ? "job" : "processor-second")));
}

// Replays the log again with every node on, to learn how much of the waiting is due to power saving.
void measure_power_saving(Config config, Arrivals arrivals, ConfigRun& run, Simulation& simulation) {
  if (config.power.idle_time > Seconds{0} && !run.replay.time_off)
    simulation.notes.push_back(fmt::format("power saving in {} means nothing in a pool; give --nodes", run.config));
  if (!run.replay.time_off) return;
  config.power = {};
  const auto always_on = replay(simulation.trace, simulation.cluster, config, arrivals);
  const auto baseline = summarise(always_on.outcomes, simulation.cluster.procs(), simulation.cluster.gpus());
  run.power = {std::chrono::duration<double, std::ratio<3600>>{*run.replay.time_off}.count(),
               run.statistics.overall.mean_wait - baseline.overall.mean_wait};
}

void require_some_ran(const ConfigRun& run, const Simulation& simulation) {
  if (!run.replay.outcomes.empty()) return;
  auto text = fmt::format("no job of {} could be replayed under {}", simulation.trace.name, run.config);
  for (const auto& [reason, count] : run.replay.dropped.by_reason()) {
    text += fmt::format("\n{} {} ({})", count.jobs, describe(reason), count.example);
  }
  throw Error{"{}", text};
}

}  // namespace

std::pair<Simulation, std::vector<LoadedConfig>> load_simulation(const SimulationOptions& options) {
  std::vector<LoadedConfig> configs;
  for (const auto& file : options.configs) {
    configs.push_back(load_config(file));
    print_warnings_or_throw(configs.back().diagnostics, file);
  }
  Simulation simulation{.trace = choose_trace(options, configs.front().config)};
  simulation.notes = simulation.trace.notes;
  simulation.cluster = choose_cluster(options, configs.front().config, simulation.trace, simulation.notes);
  check_outputs(options, simulation);
  for (std::size_t place = 0; place < configs.size(); ++place) {
    auto& [config, diagnostics] = configs[place];
    const auto of_nodes = check_node_expressions(config, *simulation.cluster.nodes);
    print_warnings_or_throw(of_nodes, options.configs[place]);
    diagnostics.insert(diagnostics.end(), of_nodes.begin(), of_nodes.end());
  }
  return {std::move(simulation), std::move(configs)};
}

Simulation run_simulation(const SimulationOptions& options) {
  Simulation simulation;
  std::vector<LoadedConfig> configs;
  std::tie(simulation, configs) = load_simulation(options);
  for (std::size_t place = 0; place < configs.size(); ++place) {
    const auto& config = configs[place].config;
    const auto arrivals = config.simulation.arrivals.value_or(
        is_mauis_simulation(options, config) ? Arrivals::by_jobs : Arrivals::as_recorded);
    auto& run = simulation.runs.emplace_back(ConfigRun{.config = options.configs[place].string()});
    note_config(run.config, configs[place], arrivals, simulation);
    if (options.traces.empty())
      note_other_traces(run.config, config.simulation, configs.front().config.simulation, simulation);
    ProgressLine line;
    run.replay =
        replay(simulation.trace, simulation.cluster, config, arrivals, options.ranges,
               [&, shown = std::optional<std::size_t>{}](std::size_t done) mutable {
                 const auto all = simulation.trace.jobs.size();
                 if (std::exchange(shown, 100 * done / all) == 100 * done / all) return;
                 line.show(fmt::format("Replaying{}: {}% ({} of {} jobs)",
                                       configs.size() > 1 ? fmt::format(" {} of {}", place + 1, configs.size()) : "",
                                       100 * done / all, done, all));
               });
    require_some_ran(run, simulation);
    if (run.replay.preemptions > 0)
      simulation.notes.push_back(
          fmt::format("under {}, there were {}", run.config, counted(run.replay.preemptions, "preemption")));
    run.statistics = summarise(run.replay.outcomes, simulation.cluster.procs(), simulation.cluster.gpus());
    measure_power_saving(config, arrivals, run, simulation);
  }
  return simulation;
}

}  // namespace lanai::simulate
