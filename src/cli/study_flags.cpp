#include "cli/study_flags.hpp"

#include "base/error.hpp"
#include "base/text.hpp"

namespace lanai::commands {
namespace {

Amount pool_size(const std::string& text) {
  const auto procs = text.empty() ? 0 : parse_integer(text).value_or(-1);
  if (text.empty() || (procs > 0 && procs <= max_procs_per_job)) return procs;
  throw Error{"--procs {} is not a count from 1 to {}", text, max_procs_per_job};
}

void check_machine(const simulate::StudyPlan& plan) {
  if (plan.procs > 0 && !plan.nodes.empty()) throw Error{"give --nodes or --procs, not both"};
  if (!plan.queues.empty() && (plan.nodes.empty() || simulate::parse_like_nodes(plan.nodes))) {
    throw Error{"--queues goes only with --nodes and the output of pbsnodes -x"};
  }
  if (std::error_code ignored; parse_integer(plan.nodes) && !std::filesystem::exists(plan.nodes, ignored)) {
    throw Error{"--nodes {0} lacks a size: write {0}x16 for nodes of 16 processors, or --procs {0} for a pool",
                plan.nodes};
  }
}

}  // namespace

StudyFlags::StudyFlags(Arguments& arguments) {
  arguments.option("--trace", traces_,
                   "Files or folders of Standard Workload Format, PBS accounting logs or Maui's statistics, plain or "
                   "gzipped; by default SIMWORKLOADTRACEFILE");
  arguments.option("--nodes", nodes_, "The output of pbsnodes -x, a Maui resource trace, or a count and size: 64x16");
  arguments.option("--queues", queues_, "The output of qstat -Qf, for the queues' limits and nodes");
  arguments.option("--procs", procs_, "One pool of so many processors; by default the log's MaxProcs");
  arguments.flag("--skip-unreadable", skips_unreadable_, "Count garbled lines as dropped, and go on");
}

simulate::StudyPlan StudyFlags::plan(const std::vector<std::string>& configs) const {
  simulate::StudyPlan made{
      .configs = {configs.begin(), configs.end()},
      .traces = {traces_.begin(), traces_.end()},
      .nodes = nodes_,
      .queues = queues_,
      .procs = pool_size(procs_),
      .on_unreadable = skips_unreadable_ ? simulate::OnUnreadable::drop : simulate::OnUnreadable::stop};
  std::ranges::replace(made.traces, Path{"-"}, Path{"/dev/stdin"});
  check_machine(made);
  return made;
}

}  // namespace lanai::commands
