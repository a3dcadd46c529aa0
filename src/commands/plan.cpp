#include <fmt/core.h>

#include <cstdio>

#include "base/error.hpp"
#include "base/text.hpp"
#include "commands/commands.hpp"
#include "config/loader.hpp"
#include "config/node_check.hpp"
#include "config/pools.hpp"
#include "dumps.hpp"
#include "explain/json.hpp"
#include "explain/reporter.hpp"
#include "planner/pass.hpp"

namespace lanai::commands {
namespace {

std::shared_ptr<const Config> read_config(const Path& file, const Snapshot& cluster) {
  auto [config, diagnostics] = load_config(file);
  std::ranges::copy(check_node_expressions(config, cluster.nodes()), std::back_inserter(diagnostics));
  warn_or_refuse(diagnostics, file);
  return with_pool(config, pool_of(config, cluster));
}

void print_json(const View& view, std::chrono::duration<double> pass_time) {
  const Reporter reporter{view};
  fmt::print(R"({{"now":{},"pass_seconds":{:.6f},"jobs":[)", to_epoch(view.plan().now), pass_time.count());
  for (JobIndex index = 0; index < view.cluster().jobs().size(); ++index) {
    fmt::print("{}\n{}", index == 0 ? "" : ",", to_json(reporter.detail(index, false)));
  }
  fmt::print("]}}\n");
}

void print_text(const View& view) {
  const Reporter reporter{view};
  constexpr auto row = "{:<14} {:<10} {:<9} {:>6} {:>9}  {}\n";
  fmt::print(row, "JOB", "USER", "STATE", "PROCS", "PRIORITY", "WHY");
  const auto print = [&](JobIndex index) {
    const auto job = reporter.detail(index, false);
    fmt::print(row, printable(view.job(index).short_id()), job.user, job.state, job.procs, job.priority, job.why);
  };
  for (JobIndex index = 0; index < view.cluster().jobs().size(); ++index) {
    if (holds_nodes(view.job(index).state)) print(index);
  }
  std::ranges::for_each(view.plan().queue, print);
}

}  // namespace

int plan(Arguments& arguments) {
  std::string config_file;
  std::string node_file;
  std::string job_file;
  std::string queue_file;
  std::string server_file;
  std::string epoch;
  bool json = false;
  arguments.option("--config", config_file, "A maui.cfg", Arguments::Need::required);
  arguments.option("--nodes", node_file, "The output of pbsnodes -x, or of OpenPBS's pbsnodes -av -F json",
                   Arguments::Need::required);
  arguments.option("--jobs", job_file, "The output of qstat -x -t, or of qstat -f -F json", Arguments::Need::required);
  arguments.option("--queues", queue_file,
                   "The output of qstat -Qf, or of that with -F json; without it, no queue is stopped or limited");
  arguments.option("--server", server_file,
                   "The output of OpenPBS's qstat -Bf -F json, for what it counts server-wide");
  arguments.option("--now", epoch, "The time of the pass, in seconds since 1970; by default the present");
  arguments.flag("--json", json, "Print JSON");
  arguments.about(
      "It needs no daemon, and knows no holds or past usage. It says of each job what the pass would do with it, and "
      "why.",
      {"pbsnodes -x > nodes.xml; qstat -x -t > jobs.xml",
       "lanai plan --config maui.cfg --nodes nodes.xml --jobs jobs.xml"});
  arguments.parse();
  const auto now = epoch.empty() ? wall_clock_now() : parse_epoch(epoch);
  if (!now) throw Error{"--now {} is not a number of seconds since 1970", epoch};

  const auto cluster = read_dump({node_file, job_file, queue_file, server_file});
  const auto config = read_config(config_file, *cluster);
  const auto began = SteadyClock::now();
  auto result = Scheduler{config}.schedule(*cluster, {}, *now);
  const auto pass_time = SteadyClock::now() - began;
  const View view{cluster, config, std::move(result)};
  json ? print_json(view, pass_time) : print_text(view);
  return 0;
}

}  // namespace lanai::commands
