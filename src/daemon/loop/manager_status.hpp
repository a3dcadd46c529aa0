// What the daemon has seen of one resource manager since it started.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/manager_info.hpp"
#include "protocol/control_report.hpp"

namespace lanai {

struct ManagerStatus {
  // Since the start, or since resetstats.
  struct Reads {
    std::int64_t count = 0;
    double seconds = 0;
    double longest = 0;
  };

  void note_read(SteadyClock::duration took);
  void note_failure(std::string request, std::string_view message, Instant now);
  // It fails, or has left a request unanswered for long enough to mention.
  [[nodiscard]] bool is_stale(SteadyTime now) const {
    return !fault.empty() || (waiting_since && now - *waiting_since > Seconds{1});
  }

  std::optional<SteadyTime> read_at;        // when the read behind the View began
  std::optional<SteadyTime> waiting_since;  // for its answer
  std::string fault;
  Capabilities capabilities;
  std::vector<std::string> warnings;  // about how it is set up
  Reads reads;
  std::vector<ManagerFailure> failures;  // the last few
};

}  // namespace lanai
