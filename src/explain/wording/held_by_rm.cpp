#include "explain/wording/held_by_rm.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "config/config.hpp"
#include "explain/wording/phrases.hpp"

namespace lanai {
namespace {

// The job's id as the resource manager's own commands accept it, quoted for the shell.
std::string native_job_id(const Job& job, const Dialect& dialect) {
  std::string id{untagged(job.credentials.manager, job.short_id())};
  if (dialect.dotted_tasks && id.ends_with(']')) {
    id.pop_back();
    std::ranges::replace(id, '[', '.');
  }
  return shell_word(id);
}

std::string describe_hold_types(const Job& job, const Dialect& dialect) {
  const auto& holds = job.manager_holds;
  std::vector<std::string> sentences;
  const auto say = [&](std::string_view text) { sentences.push_back(fmt::format("{} {}.", dialect.product, text)); };
  const auto say_hold = [&](std::string_view kind, std::string_view who, const std::string& command) {
    say(fmt::format("has {} hold on it, which {} lifts{}", kind, who,
                    command.empty() ? "" : fmt::format(" with: {} {}", command, native_job_id(job, dialect))));
  };
  if (!job.dependencies.empty()) {
    std::vector<std::string> terms;
    terms.reserve(job.dependencies.size());
    for (const auto& each : job.dependencies) terms.push_back(fmt::format("{} of job {}", each.kind, each.job));
    say("holds it until its dependencies are met: " + join_as_list(terms));
  } else if (holds.system) {
    say_hold("a system", "a manager", dialect.release_system);
  }
  if (holds.array_slot) say("holds it under its array's slot limit, until another job of the array ends");
  if (holds.array_unfinished) say("holds it until it has created the whole array");
  if (holds.user) say_hold("a user", "its owner", dialect.release_user);
  if (holds.operators) say_hold("an operator's", "an operator", dialect.release_operator);
  if (!holds.other.empty()) say("holds it, as " + holds.other.str());
  if (sentences.empty()) say(dialect.product == "PBS" ? "holds it; 'qstat -f' shows more" : "holds it");
  return join(sentences, " ");
}

}  // namespace

std::string name_rm_hold(const View& view, JobIndex index) {
  const auto& job = view.job(index);
  const auto& dialect = view.dialect(index);
  const auto& product = dialect.product;
  const auto& holds = job.manager_holds;
  if (job.state == JobState::timed) return "its earliest start time has not been reached";
  if (job.state == JobState::routing) return "in a routing queue";
  if (job.state == JobState::stranded) return "its resource manager does not answer";
  if (job.state == JobState::array_parent) return "is the parent of a job array";
  if (job.state == JobState::staging) return "being moved or staged by " + product;
  if (holds.array_unfinished) return fmt::format("held by {} while it creates the array", product);
  if (!job.dependencies.empty()) return fmt::format("held by {} for its dependencies", product);
  if (holds.array_slot) return fmt::format("held by {} under its array's slot limit", product);
  if (!holds.other.empty()) return fmt::format("held by {}, as {}", product, holds.other.view());
  const auto command = cut(dialect.release_user, " ").first;
  return fmt::format("held in {}{}", product, command.empty() ? "" : fmt::format("; {} lifts that", command));
}

std::string describe_rm_hold(const View& view, JobIndex index) {
  const auto& job = view.job(index);
  const auto& dialect = view.dialect(index);
  const auto* queue = queue_of(view.cluster().queues(), job.credentials);
  switch (job.state) {
    case JobState::timed:
      return fmt::format("It may not start before {}{}.",
                         job.earliest_start ? format_time_near(*job.earliest_start, view.plan().now)
                                            : fmt::format("the start time that is set for it in {}", dialect.product),
                         dialect.has_qalter ? " (qsub -a); qalter -a changes that" : "");
    case JobState::routing:
      return fmt::format("It is in the routing queue {}, and cannot run until {} has moved it to an execution queue.{}",
                         job.credentials.queue.view(), dialect.product,
                         queue == nullptr || queue->started ? ""
                                                            : fmt::format(" That queue is stopped; '{} {}' starts it.",
                                                                          dialect.start_queue, queue->name.view()));
    case JobState::stranded:
      return fmt::format(
          "Its resource manager, {}, does not answer. The job keeps its place in the queue, and waits until the "
          "resource manager answers.",
          view.config().tagged(job.credentials.manager).label());
    case JobState::array_parent:
      return "It is the parent of a job array, whose jobs are scheduled one by one. 'qstat -t' lists them.";
    case JobState::staging: return dialect.product + " is moving it, or copying its files.";
    default: return describe_hold_types(job, dialect);
  }
}

}  // namespace lanai
