#include <fmt/core.h>

#include <iterator>

#include "base/text.hpp"
#include "simulate/reports.hpp"

namespace lanai::simulate {
namespace {

// A spreadsheet would run what begins like a formula, so that gets an apostrophe.
std::string csv_cell(std::string_view raw) {
  auto text = printable(raw);
  if (const auto first = trim(text).substr(0, 1); first.find_first_of("=+-@") == 0) text.insert(0, 1, '\'');
  if (text.find_first_of(",;\"") == std::string::npos) return text;
  std::string quoted{'"'};
  for (const char character : text) quoted.append(character == '"' ? 2 : 1, character);
  return quoted + '"';
}

}  // namespace

std::string csv_report(const Study& study) {
  std::string text = "job,submit,start,run,width,wait,walltime,backfilled,user,group,account,class,config\n";
  for (const auto& run : study.runs) {
    const auto config = csv_cell(run.config);
    for (const auto& fate : run.replay.fates) {
      const auto& job = *fate.job;
      const auto& [user, group, account, queue, qos, is_granted, manager] = job.credentials;
      fmt::format_to(std::back_inserter(text), "{},{},{},{},{},{},{},{:d},{},{},{},{},{}\n", csv_cell(job.id),
                     (fate.submitted - study.trace.origin).count(), (fate.started - study.trace.origin).count(),
                     fate.run.count(), fate.procs, fate.wait().count(),
                     job.walltime ? std::to_string(job.walltime->count()) : "", fate.backfilled, csv_cell(user.view()),
                     csv_cell(group.view()), csv_cell(account.view()), csv_cell(queue.view()), config);
    }
  }
  return text;
}

}  // namespace lanai::simulate
