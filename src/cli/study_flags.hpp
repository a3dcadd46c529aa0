// The flags that say which log is replayed, and on what machine.
#pragma once

#include "cli/arguments.hpp"
#include "offline/simulate/study.hpp"

namespace lanai::commands {

class StudyFlags {
 public:
  explicit StudyFlags(Arguments& arguments);
  StudyFlags(const StudyFlags&) = delete;
  StudyFlags& operator=(const StudyFlags&) = delete;

  // Once they are parsed. Throws Error.
  [[nodiscard]] simulate::StudyPlan plan(const std::vector<std::string>& configs) const;

 private:
  std::vector<std::string> traces_;
  std::string nodes_;
  std::string queues_;
  std::string procs_;
  bool skips_unreadable_ = false;
};

}  // namespace lanai::commands
