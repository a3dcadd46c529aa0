// Actions on a job other than starting it, such as preempting or cancelling it. The pass decides them, the daemon sends
// them to the resource manager, and the job's record keeps the latest so that it can be retried and explained.
#pragma once

#include <cstdint>
#include <string>

#include "base/record.hpp"
#include "base/time.hpp"
#include "model/config_location.hpp"
#include "model/resources.hpp"

namespace lanai {

// The numbers of this file's enumerators are stored, so new ones go at the end.
enum class JobAction : std::uint8_t { requeue = 0, suspend = 1, checkpoint = 2, resume = 3, cancel = 4 };
LANAI_ENUM(JobAction, requeue, suspend, checkpoint, resume, cancel)

// One action on one job, with its cause and how far it has got.
struct Intervention {
  enum class Cause : std::uint8_t {
    preemption = 0,
    walltime = 1,      // the job ran past its walltime
    resource_use = 2,  // the job used more of a resource than it requested
    dead_node = 3,     // one of its nodes stayed down
    stuck_start = 4,   // the job stayed in JobState::launching for too long
    no_queue = 5,      // the job has Flag::no_queue, and could not start at once
    command = 6,       // a user or an administrator asked for it
    no_funds = 7       // the job was denied funds, and AMCFG JFACTION is CANCEL
  };
  enum class Progress : std::uint8_t { sent = 0, done = 1, failed = 2 };

  JobAction action = JobAction::requeue;
  Cause cause = Cause::preemption;  // for JobAction::resume, the cause of the suspension
  Instant at;
  std::string subject;           // the preemptor, the resource, the node, or who gave the command
  Amount limit = 0;              // the limit that was exceeded: seconds, bytes or hundredths of a processor
  Amount measured = 0;           // the value that exceeded `limit`
  ConfigLocation rule;           // the setting that called for the action
  std::int64_t start_count = 0;  // Job::start_count at the time, so that a later run of the job is not affected
  Progress progress = Progress::sent;
  std::int64_t failures = 0;  // consecutive attempts that failed
  std::string refusal;        // the resource manager's message about the last failure

  LANAI_FIELDS(LANAI_AS(action, "act"), cause, at, subject, limit, measured, rule, start_count, progress, failures,
               refusal)

  [[nodiscard]] bool is_pending() const { return progress == Progress::sent; }
  // For a suspended job: whether Lanai suspended it. That includes the time while Lanai is trying to resume it.
  [[nodiscard]] bool explains_suspension() const {
    return action == (progress == Progress::done ? JobAction::suspend : JobAction::resume);
  }
  friend bool operator==(const Intervention&, const Intervention&) = default;
};
LANAI_ENUM(Intervention::Cause, preemption, walltime, resource_use, dead_node, stuck_start, no_queue, command, no_funds)
LANAI_ENUM(Intervention::Progress, sent, done, failed)

}  // namespace lanai
