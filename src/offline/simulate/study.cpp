#include "offline/simulate/study.hpp"

#include <algorithm>
#include <utility>

#include "base/error.hpp"
#include "base/text.hpp"
#include "config/loader.hpp"
#include "config/node_check.hpp"
#include "offline/simulate/progress_line.hpp"

namespace lanai::simulate {
namespace {

Path in_home(const StudyPlan& plan, const std::string& file) {
  return (plan.home.empty() ? plan.configs.front().parent_path() : plan.home) / file;
}

// Maui's defaults are for a simulation that its configuration asks for.
bool is_mauis_simulation(const StudyPlan& plan, const Config& config) {
  return plan.traces.empty() && config.mode.value == ServerMode::simulation;
}

Trace trace_for(const StudyPlan& plan, const Config& config) {
  if (!plan.traces.empty()) return read_trace(plan.traces, plan.on_unreadable);
  const auto& named = config.simulation.workload_file;
  if (!named && !is_mauis_simulation(plan, config)) {
    throw Error{"there is no log to replay: give --trace, or set SIMWORKLOADTRACEFILE"};
  }
  return read_trace({in_home(plan, named.value_or("workload"))}, plan.on_unreadable);
}

ReplayCluster testbed_for(const StudyPlan& plan, const Config& config, const Trace& trace,
                          std::vector<std::string>& notes) {
  if (plan.procs > 0) return pool_of(plan.procs, "");
  if (auto like = parse_like_nodes(plan.nodes)) return std::move(*like);
  if (!plan.nodes.empty()) return read_testbed(plan.nodes, plan.queues);
  const auto& named = config.simulation.resource_file;
  const auto file = in_home(plan, named.value_or("resource"));
  std::error_code ignored;
  const bool at_hand = (named || is_mauis_simulation(plan, config)) && std::filesystem::exists(file, ignored);
  if (plan.traces.empty() ? named || at_hand : at_hand && !trace.max_procs) return read_testbed(file);
  if (trace.max_procs) return pool_of(*trace.max_procs, ", the log's MaxProcs");
  if (named) notes.push_back(fmt::format("there is no {}, which SIMRESOURCETRACEFILE names", file.string()));
  notes.emplace_back(
      "the machine's size is a guess, and waits depend on it more than on anything; give --nodes or --procs");
  return pool_of(peak_procs(trace), ", the most that the log shows in use at once");
}

void protect_inputs(const StudyPlan& plan, const Study& study) {
  std::vector<Path> taken{study.testbed.file, plan.queues};
  for (const auto* files : {&plan.configs, &study.trace.files}) taken.insert(taken.end(), files->begin(), files->end());
  for (const auto& output : plan.outputs) {
    for (const auto& other : taken) {
      if (std::error_code ignored; output == other || std::filesystem::equivalent(output, other, ignored)) {
        throw Error{"{} is in use already, and would be written over", output.string()};
      }
    }
    require_writable(output);
    taken.push_back(output);
  }
}

// Configurations are compared on one log and one machine.
void note_other_traces(const std::string& name, const SimulationConfig& own, const SimulationConfig& first,
                       Study& study) {
  for (const auto file : {&SimulationConfig::workload_file, &SimulationConfig::resource_file}) {
    if (const auto& named = own.*file; named && named != first.*file) {
      study.notes.push_back(
          fmt::format("{} names {}, which is not read: all are replayed as the first is", name, *named));
    }
  }
}

void note_config(const std::string& name, const LoadedConfig& loaded, Arrivals arrivals, Study& study) {
  const auto warnings = std::ranges::count(loaded.diagnostics, Severity::warning, &Diagnostic::severity);
  if (warnings > 0) {
    study.notes.push_back(fmt::format("{} has {}, so not all of it may have been applied; see lanai check-config", name,
                                      counted(warnings, "warning")));
  }
  if (study.testbed.kind == ReplayCluster::Kind::pool && loaded.config.nodes.access.value != NodeAccess::shared) {
    study.notes.push_back(fmt::format("NODEACCESSPOLICY in {} means nothing in a pool; give --nodes", name));
  }
  if (arrivals == Arrivals::as_recorded) return;
  study.notes.push_back(fmt::format(
      "under {}, jobs arrive so as to keep {} queued; SIMJOBSUBMISSIONPOLICY NORMAL gives them their recorded times",
      name, counted(loaded.config.simulation.depth, arrivals == Arrivals::by_jobs ? "job" : "processor-second")));
}

void require_some_ran(const Run& run, const Study& study) {
  if (!run.replay.fates.empty()) return;
  auto text = fmt::format("no job of {} could be replayed under {}", study.trace.name, run.config);
  for (const auto& [reason, count] : run.replay.dropped.by_reason()) {
    text += fmt::format("\n{} {} ({})", count.jobs, describe(reason), count.example);
  }
  throw Error{"{}", text};
}

}  // namespace

std::pair<Study, std::vector<LoadedConfig>> set_up(const StudyPlan& plan) {
  std::vector<LoadedConfig> configs;
  for (const auto& file : plan.configs) {
    configs.push_back(load_config(file));
    warn_or_refuse(configs.back().diagnostics, file);
  }
  Study study{.trace = trace_for(plan, configs.front().config)};
  study.notes = study.trace.notes;
  study.testbed = testbed_for(plan, configs.front().config, study.trace, study.notes);
  protect_inputs(plan, study);
  for (std::size_t place = 0; place < configs.size(); ++place) {
    auto& [config, diagnostics] = configs[place];
    const auto of_nodes = check_node_expressions(config, *study.testbed.nodes);
    warn_or_refuse(of_nodes, plan.configs[place]);
    diagnostics.insert(diagnostics.end(), of_nodes.begin(), of_nodes.end());
  }
  return {std::move(study), std::move(configs)};
}

Study conduct(const StudyPlan& plan) {
  Study study;
  std::vector<LoadedConfig> configs;
  std::tie(study, configs) = set_up(plan);
  for (std::size_t place = 0; place < configs.size(); ++place) {
    const auto& config = configs[place].config;
    const auto arrivals = config.simulation.arrivals.value_or(
        is_mauis_simulation(plan, config) ? Arrivals::by_jobs : Arrivals::as_recorded);
    auto& run = study.runs.emplace_back(Run{.config = plan.configs[place].string()});
    note_config(run.config, configs[place], arrivals, study);
    if (plan.traces.empty()) note_other_traces(run.config, config.simulation, configs.front().config.simulation, study);
    ProgressLine line;
    run.replay =
        replay(study.trace, study.testbed, config, arrivals,
               [&, shown = std::optional<std::size_t>{}](std::size_t done) mutable {
                 const auto all = study.trace.jobs.size();
                 if (std::exchange(shown, 100 * done / all) == 100 * done / all) return;
                 line.show(fmt::format("Replaying{}: {}% ({} of {} jobs)",
                                       configs.size() > 1 ? fmt::format(" {} of {}", place + 1, configs.size()) : "",
                                       100 * done / all, done, all));
               });
    require_some_ran(run, study);
    if (run.replay.preemptions > 0)
      study.notes.push_back(
          fmt::format("under {}, there were {}", run.config, counted(run.replay.preemptions, "preemption")));
    run.statistics = summarise(run.replay.fates, study.testbed.procs());
  }
  return study;
}

}  // namespace lanai::simulate
