// A run that is over, as the history keeps it.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "base/time.hpp"

namespace lanai {

// Its names are text, as ten years of them must not be interned.
struct RunRecord {
  std::string job;  // in full
  std::string name;
  std::string user;
  std::string group;
  std::string account;
  std::string queue;
  std::string qos;
  std::string project;
  Instant submitted;
  Instant started;
  Instant ended;
  Seconds walltime{};
  Seconds suspended{};
  std::int64_t procs = 0;
  double speed = 1;   // its nodes' mean
  std::string nodes;  // parted by blanks
  std::int64_t memory_asked = 0;
  std::int64_t memory_used = 0;
  std::optional<Seconds> cpu_time;
  std::optional<std::int64_t> exit_status;
  std::string outcome;  // completed, removed or requeued
  std::string remark;   // what the scheduler did to it

  [[nodiscard]] bool was_requeued() const { return outcome == "requeued"; }
  friend bool operator==(const RunRecord&, const RunRecord&) = default;
};

}  // namespace lanai
