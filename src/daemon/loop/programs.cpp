#include "daemon/loop/programs.hpp"

#include <fmt/core.h>

#include "base/size.hpp"
#include "base/text.hpp"

namespace lanai {

std::optional<ProgramCall> notification(const ProgramConfig& config, std::string_view tag, std::string_view text) {
  if (config.notification.empty() || tag.empty()) return std::nullopt;
  return ProgramCall{
      Path{config.folder} / config.notification, {printable(fmt::format("{}:  {}", tag, text))}, config.timeout};
}

// PBS reports only a job's total processor time and its largest memory, so each stands for both the mean and the peak.
std::optional<ProgramCall> feedback(const ProgramConfig& config, const EndedRun& ended) {
  if (config.feedback.empty()) return std::nullopt;
  const auto& run = ended.run;
  const auto ratio = [](Seconds part, Seconds whole) {
    return fmt::format("{:.2f}", std::chrono::duration<double>{part} / std::max(whole, Seconds{1}));
  };
  const auto epoch = [](Instant instant) { return std::to_string(to_epoch(instant)); };
  const auto load = ratio(run.used.cpu_time.value_or(Seconds{}), ended.at - run.started);
  const auto memory = std::to_string(run.used.memory / megabyte);
  return ProgramCall{Path{config.folder} / config.feedback,
                     {printable(cut(ended.id, ".").first), printable(run.credentials.user.view()), "[NONE]",
                      ended.was_removed() ? "Removed" : "Completed",
                      printable((run.asked_qos.empty() ? default_name : run.asked_qos).view()), epoch(run.submitted),
                      epoch(run.started), epoch(ended.at), ratio(ended.at - run.submitted, run.walltime),
                      std::to_string(run.walltime.count()), std::to_string(run.procs),
                      std::to_string(run.memory / megabyte), load, load, memory, memory},
                     config.timeout};
}

std::string_view tag_of(const Intervention& intervention) {
  if (intervention.action == JobAction::resume || intervention.failures > 0) return "";
  switch (intervention.cause) {
    case Intervention::Cause::walltime: return "JOBWCVIOLATION";
    case Intervention::Cause::resource_use: return "JOBRESVIOLATION";
    case Intervention::Cause::dead_node:
    case Intervention::Cause::stuck_start: return "JOBCORRUPTION";
    case Intervention::Cause::no_funds: return "AMFAILURE";
    case Intervention::Cause::preemption:
    case Intervention::Cause::command:
    case Intervention::Cause::no_queue: break;
  }
  return "";
}

}  // namespace lanai
