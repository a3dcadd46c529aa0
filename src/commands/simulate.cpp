#include <fmt/core.h>

#include <algorithm>
#include <cstdio>

#include "base/error.hpp"
#include "base/text.hpp"
#include "commands/commands.hpp"
#include "simulate/reports.hpp"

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

constexpr std::string_view standard_stream = "-";

}  // namespace

int simulate(Arguments& arguments) {
  std::vector<std::string> configs;
  std::vector<std::string> traces;
  std::string nodes;
  std::string queues;
  std::string procs;
  std::string csv;
  std::string html;
  bool skip_unreadable = false;
  bool all_users = false;
  bool json = false;
  arguments.option("--config", configs, "A maui.cfg; several are compared", Arguments::Need::required);
  arguments.option("--trace", traces,
                   "Files or folders of Standard Workload Format, PBS accounting logs or Maui's statistics, plain or "
                   "gzipped; by default SIMWORKLOADTRACEFILE");
  arguments.option("--nodes", nodes, "The output of pbsnodes -x, a Maui resource trace, or a count and size: 64x16");
  arguments.option("--queues", queues, "The output of qstat -Qf, for the queues' limits and nodes");
  arguments.option("--procs", procs, "One pool of so many processors; by default the log's MaxProcs");
  arguments.option("--csv", csv, "Write each job's start to this file");
  arguments.option("--html", html, "Write a page with charts to this file");
  arguments.flag("--skip-unreadable", skip_unreadable, "Count garbled lines as dropped, and go on");
  arguments.flag("--all-users", all_users, "List every user, not only the ten that used most");
  arguments.flag("--json", json, "Print JSON");
  arguments.about(
      "It runs the daemon's own pass under virtual time, and reports waits, slowdown and utilisation. Several "
      "configurations are shown side by side.",
      {"lanai simulate --config maui.cfg --trace /var/spool/torque/server_priv/accounting --nodes nodes.xml",
       "lanai simulate --config now.cfg --config new.cfg --trace KTH-SP2.swf.gz --html report.html"});
  arguments.parse();

  std::ranges::replace(traces, standard_stream, "/dev/stdin");
  simulate::StudyPlan plan{
      .configs = {configs.begin(), configs.end()},
      .traces = {traces.begin(), traces.end()},
      .nodes = nodes,
      .queues = queues,
      .procs = pool_size(procs),
      .on_unreadable = skip_unreadable ? simulate::OnUnreadable::drop : simulate::OnUnreadable::stop};
  check_machine(plan);
  for (const auto& output : {csv, html}) {
    if (output == standard_stream) throw Error{"--csv and --html take a file; the standard output has the report"};
    if (!output.empty()) plan.outputs.emplace_back(output);
  }

  const auto study = simulate::conduct(plan);
  if (!csv.empty()) write_file(csv, csv_report(study));
  if (!html.empty()) write_file(html, html_report(study));
  fmt::print("{}", json ? json_report(study)
                        : text_report(study, all_users ? simulate::Users::all : simulate::Users::heaviest));
  return 0;
}

}  // namespace lanai::commands
