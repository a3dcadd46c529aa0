// What the scheduler does to a job other than start it.
#pragma once

#include <cstdint>
#include <string>

#include "base/time.hpp"
#include "model/config_location.hpp"
#include "model/resources.hpp"

namespace lanai {

// The numbers of these enums' members are stored, so new ones go at the end.
enum class JobAction : std::uint8_t { requeue, suspend, checkpoint, resume, cancel };

struct Intervention {
  enum class Cause : std::uint8_t {
    preemption,
    walltime,
    resource_use,
    dead_node,
    stuck_start,
    no_queue,
    command,
    no_funds
  };
  enum class Progress : std::uint8_t { sent, done, failed };

  JobAction act = JobAction::requeue;
  Cause cause = Cause::preemption;  // of a resumption, that of the suspension
  Instant at;
  std::string subject;  // the preemptor, the resource, the node, or who gave the command
  Amount limit = 0;
  Amount measured = 0;
  ConfigLocation rule;
  std::int64_t start_count = 0;  // tells the run that is meant from a later one
  Progress progress = Progress::sent;
  std::int64_t failures = 0;  // in a row
  std::string refusal;

  [[nodiscard]] bool is_pending() const { return progress == Progress::sent; }
  // For a job that is suspended: whether that is by Lanai, which may since have tried to resume it.
  [[nodiscard]] bool explains_suspension() const {
    return act == (progress == Progress::done ? JobAction::suspend : JobAction::resume);
  }
  friend bool operator==(const Intervention&, const Intervention&) = default;
};

}  // namespace lanai
