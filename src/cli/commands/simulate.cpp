#include <fmt/core.h>

#include "base/error.hpp"
#include "cli/commands.hpp"
#include "cli/study_flags.hpp"
#include "offline/simulate/reports.hpp"

namespace lanai::commands {

int simulate(Arguments& arguments) {
  std::vector<std::string> configs;
  std::string csv;
  std::string html;
  bool all_users = false;
  bool json = false;
  arguments.option("--config", configs, "A maui.cfg; several are compared", Arguments::Need::required);
  const StudyFlags flags{arguments};
  arguments.option("--csv", csv, "Write each job's start to this file");
  arguments.option("--html", html, "Write a page with charts to this file");
  arguments.flag("--all-users", all_users, "List every user, not only the ten that used most");
  arguments.flag("--json", json, "Print JSON");
  arguments.about(
      "It runs the daemon's own pass under virtual time, and reports waits, slowdown and utilisation. Several "
      "configurations are shown side by side.",
      {"lanai simulate --config maui.cfg --trace /var/spool/torque/server_priv/accounting --nodes nodes.xml",
       "lanai simulate --config now.cfg --config new.cfg --trace KTH-SP2.swf.gz --html report.html"});
  arguments.parse();

  auto plan = flags.plan(configs);
  for (const auto& output : {csv, html}) {
    if (output == "-") throw Error{"--csv and --html take a file; the standard output has the report"};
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
