#include "base/error.hpp"
#include "cli/commands.hpp"
#include "cli/emit.hpp"
#include "cli/offline/simulation_flags.hpp"
#include "offline/simulate/reports.hpp"
#include "offline/simulate/simulation_report.hpp"

namespace lanai::commands {

int simulate(Arguments& arguments) {
  std::vector<std::string> configs;
  std::string csv;
  std::string html;
  bool all_users = false;
  bool start_ranges = false;
  arguments.option("--config", configs, "A maui.cfg; give several to compare them", Arguments::Need::required);
  const SimulationFlags flags{arguments};
  arguments.option("--csv", csv, "Write each job's start to this file");
  arguments.option("--html", html, "Write a page with charts to this file");
  arguments.flag("--all-users", all_users, "List every user, not only the ten that used the most processor time");
  arguments.flag("--start-ranges", start_ranges, "Also report how often the start ranges of showstart would have held");
  const FormatFlags formats{arguments};
  arguments.about(
      "The command runs the daemon's own scheduling pass under virtual time, and reports waits, slowdown and "
      "utilisation. Several configurations are shown side by side.",
      {"lanai simulate --config maui.cfg --trace /var/spool/torque/server_priv/accounting --nodes nodes.xml",
       "lanai simulate --config now.cfg --config new.cfg --trace KTH-SP2.swf.gz --html report.html"});
  arguments.parse();

  auto options = flags.options(configs);
  if (start_ranges) options.ranges = simulate::Ranges::learned;
  for (const auto& output : {csv, html}) {
    if (output == "-") throw Error{"--csv and --html take a file; the standard output has the report"};
    if (!output.empty()) options.outputs.emplace_back(output);
  }

  const auto simulation = simulate::run_simulation(options);
  if (!csv.empty()) write_file(csv, csv_report(simulation));
  if (!html.empty()) write_file(html, html_report(simulation));
  const Message text{text_report(simulation, all_users ? simulate::Users::all : simulate::Users::heaviest)};
  if (simulation.runs.size() > 1) {
    emit(comparison_report(simulation), formats.chosen(), text);
  } else {
    emit(simulation_report(simulation), formats.chosen(), text);
  }
  return 0;
}

}  // namespace lanai::commands
