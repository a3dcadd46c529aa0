#include "cli/commands/job_commands.hpp"

#include "base/error.hpp"
#include "base/text.hpp"
#include "cli/layout.hpp"

namespace lanai::commands {
namespace {

struct JobOutcomesLayout {
  std::string_view action;
};

std::string success_message(const JobCommandOutcome& outcome, std::string_view action) {
  const auto id = short_id(outcome.id);
  if (action == "cancel") return fmt::format("job '{}' cancelled", id);
  if (action == "clear") return fmt::format("INFO:  the deferral and failed starts of job '{}' are cleared", id);
  if (action == "hold") return fmt::format("job '{}' held", id);
  if (action != "start") return fmt::format("job {} successfully {}", id, action == "resume" ? "resumed" : "preempted");
  std::int64_t procs = 0;
  for (const auto& [node, count] : outcome.nodes) procs += count;
  return fmt::format("job '{}' started on {}", id, counted(procs, "proc"));
}

void print_text(const Answer<JobCommandReport>& answer, JobOutcomesLayout layout) {
  std::string lines;
  for (const auto& outcome : answer.report.jobs)
    lines += outcome.error.empty() ? success_message(outcome, layout.action) + '\n' : "";
  if (!lines.empty()) fmt::print("\n\n{}\n", lines);
}

}  // namespace

void emit_job_outcomes(const Answer<JobCommandReport>& answer, Format format, std::string_view action) {
  emit(answer, format, JobOutcomesLayout{action});
  const auto& jobs = answer.report.jobs;
  std::string errors;
  for (const auto& outcome : jobs) {
    if (!outcome.error.empty())
      errors += fmt::format("{}{}\n", jobs.size() > 1 ? fmt::format("{}: ", short_id(outcome.id)) : "", outcome.error);
  }
  if (!errors.empty()) throw Error{"{}", errors};
}

}  // namespace lanai::commands
