// What the site's NOTIFICATIONPROGRAM and FEEDBACKPROGRAM are told.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/os/file.hpp"
#include "sched/accounting/accountant.hpp"

namespace lanai {

struct ProgramCall {
  Path program;  // relative to the home
  std::vector<std::string> arguments;
  Seconds timeout;
};

// These give none if the site has no such program.
std::optional<ProgramCall> notification(const ProgramConfig& config, std::string_view tag, std::string_view text);
std::optional<ProgramCall> feedback(const ProgramConfig& config, const EndedRun& ended);

// Maui's tag for such an event. Empty if it is not one to tell of.
std::string_view tag_of(const Intervention& intervention);

}  // namespace lanai
