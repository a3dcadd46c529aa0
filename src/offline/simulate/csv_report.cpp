#include <fmt/core.h>

#include <iterator>

#include "base/text.hpp"
#include "offline/simulate/reports.hpp"

namespace lanai::simulate {

std::string csv_report(const Study& study) {
  std::string text = "job,submit,start,run,width,wait,walltime,backfilled,user,group,account,class,config\n";
  for (const auto& run : study.runs) {
    const auto config = csv_cell(run.config);
    for (const auto& fate : run.replay.fates) {
      const auto& job = *fate.job;
      const auto& who = job.credentials;
      fmt::format_to(std::back_inserter(text), "{},{},{},{},{},{},{},{:d},{},{},{},{},{}\n", csv_cell(job.id),
                     (fate.submitted - study.trace.origin).count(), (fate.started - study.trace.origin).count(),
                     fate.run.count(), fate.procs, fate.wait().count(),
                     job.walltime ? std::to_string(job.walltime->count()) : "", fate.backfilled,
                     csv_cell(who.user.view()), csv_cell(who.group.view()), csv_cell(who.account.view()),
                     csv_cell(who.queue.view()), config);
    }
  }
  return text;
}

}  // namespace lanai::simulate
