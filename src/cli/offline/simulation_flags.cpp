#include "cli/offline/simulation_flags.hpp"

#include "base/error.hpp"
#include "base/text.hpp"

namespace lanai::commands {
namespace {

Amount pool_size(const std::string& text) {
  const auto procs = text.empty() ? 0 : parse_integer(text).value_or(-1);
  if (text.empty() || (procs > 0 && procs <= max_procs_per_job)) return procs;
  throw Error{"--procs {} is not a count from 1 to {}", text, max_procs_per_job};
}

void check_cluster_flags(const simulate::SimulationOptions& options) {
  if (options.procs > 0 && !options.nodes.empty()) throw Error{"give --nodes or --procs, not both"};
  if (!options.queues.empty() && (options.nodes.empty() || simulate::parse_uniform_nodes(options.nodes))) {
    throw Error{"--queues goes only with --nodes and the output of pbsnodes -x"};
  }
  if (std::error_code ignored; parse_integer(options.nodes) && !std::filesystem::exists(options.nodes, ignored)) {
    throw Error{"--nodes {0} lacks a size: write {0}x16 for nodes of 16 processors, or --procs {0} for a pool",
                options.nodes};
  }
}

}  // namespace

SimulationFlags::SimulationFlags(Arguments& arguments) {
  arguments.option("--trace", traces_,
                   "The job log: files or folders in Standard Workload Format, PBS accounting logs or Maui's "
                   "statistics, plain or gzipped; by default SIMWORKLOADTRACEFILE");
  arguments.option(
      "--nodes", nodes_,
      "The nodes: the output of pbsnodes -x, a Maui resource trace, or 64x16 for 64 nodes of 16 processors");
  arguments.option("--queues", queues_, "The output of qstat -Qf, for the queues' limits and nodes");
  arguments.option("--procs", procs_, "Replay on one pool of this many processors; by default the log's MaxProcs");
  arguments.flag("--skip-unreadable", skips_unreadable_,
                 "Count the log's malformed lines as dropped jobs, and continue");
}

simulate::SimulationOptions SimulationFlags::options(const std::vector<std::string>& configs) const {
  simulate::SimulationOptions made{
      .configs = {configs.begin(), configs.end()},
      .traces = {traces_.begin(), traces_.end()},
      .nodes = nodes_,
      .queues = queues_,
      .procs = pool_size(procs_),
      .on_unreadable = skips_unreadable_ ? simulate::OnUnreadable::drop : simulate::OnUnreadable::stop};
  std::ranges::replace(made.traces, Path{"-"}, Path{"/dev/stdin"});
  check_cluster_flags(made);
  return made;
}

}  // namespace lanai::commands
