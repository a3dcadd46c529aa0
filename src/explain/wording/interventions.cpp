#include "explain/wording/interventions.hpp"

#include <fmt/core.h>

#include <array>

#include "base/size.hpp"
#include "base/text.hpp"
#include "explain/wording/phrases.hpp"
#include "sched/policy/interventions.hpp"

namespace lanai {
namespace {

std::string overuse(const Intervention& intervention) {
  const Name resource{intervention.subject};
  if (resource != resource::procs) {
    return fmt::format("for using {} where it asked for {}", amount_of(resource, intervention.measured),
                       format_size(intervention.limit));
  }
  return fmt::format("for using {:.2f} processors where it asked for {}",
                     static_cast<double>(intervention.measured) / parts_of_equivalent,
                     intervention.limit / parts_of_equivalent);
}

std::string fault_of(const Intervention& intervention) {
  const auto measured = format_duration(Seconds{intervention.measured});
  switch (intervention.cause) {
    case Intervention::Cause::preemption:
      return fmt::format("as job {} preempted it", short_job_id(intervention.subject));
    case Intervention::Cause::walltime:
      return fmt::format("as it exceeded its wallclock limit: it had run for {} with a walltime of {}", measured,
                         format_duration(Seconds{intervention.limit}));
    case Intervention::Cause::resource_use: return overuse(intervention);
    case Intervention::Cause::dead_node:
      return fmt::format("as its node {} had been down for five minutes", intervention.subject);
    case Intervention::Cause::stuck_start: return fmt::format("as its nodes had not taken it after {}", measured);
    case Intervention::Cause::command: return "at the request of " + intervention.subject;
    case Intervention::Cause::no_funds: return "as it has no funds: " + intervention.subject;
    case Intervention::Cause::no_queue: break;
  }
  return "as it could not start at once, and was not to wait";
}

}  // namespace

std::string_view past_of(JobAction act) {
  constexpr std::array<std::string_view, 5> words{"requeued", "suspended", "checkpointed", "resumed", "cancelled"};
  return words.at(static_cast<std::size_t>(act));
}

std::string grounds_of(const Intervention& intervention) {
  if (intervention.cause == Intervention::Cause::command) return fault_of(intervention);
  const auto* const otherwise =
      intervention.cause == Intervention::Cause::walltime ? "the default JOBMAXOVERRUN" : "QUEUEJOB:FALSE";
  return fmt::format("{}{} ({})", intervention.act == JobAction::resume ? "after being suspended " : "",
                     fault_of(intervention), cite(intervention.rule, otherwise));
}

std::string describe(const Intervention& intervention, Instant now) {
  const auto act = past_of(intervention.act);
  const auto at = format_time_near(intervention.at, now);
  switch (intervention.progress) {
    case Intervention::Progress::sent:
      return fmt::format("It is being {} since {}, {}.", act, at, grounds_of(intervention));
    case Intervention::Progress::done: return fmt::format("It was {} at {}, {}.", act, at, grounds_of(intervention));
    case Intervention::Progress::failed: break;
  }
  const auto retry = retry_of(intervention);
  return fmt::format("It was to be {} at {}, {}, but that failed: {}.{}", act, at, grounds_of(intervention),
                     intervention.refusal,
                     retry > now ? fmt::format(" It is left alone until {}.", format_time_near(retry, now)) : "");
}

}  // namespace lanai
