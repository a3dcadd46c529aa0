// The daily statistics files: a line for each job that has ended.
#pragma once

#include <span>
#include <string>

#include "base/os/file.hpp"
#include "model/statistics.hpp"

namespace lanai {

class StatisticsFiles {
 public:
  // Adds each line to its day's file, and returns when they are on the disk. After a crash, or when it is given the
  // same first line again, it leaves out those that the file has. Throws Error.
  void append(const Path& folder, std::span<const StatisticsLine> lines);

 private:
  void append_to(const Path& file, std::span<const StatisticsLine> lines) const;

  bool may_repeat_ = true;
  std::string last_first_;  // the first line of the last call
};

}  // namespace lanai
