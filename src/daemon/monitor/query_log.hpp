// A file with a line of JSON for each request, for as long as an administrator wants one, and who weighs most in it.
#pragma once

#include <atomic>
#include <mutex>

#include "base/os/file.hpp"
#include "base/os/worker.hpp"
#include "daemon/loop/log.hpp"
#include "protocol/history_report.hpp"

namespace lanai {

// Called from many threads at once. It writes on a thread of its own, so a slow disk delays no answer.
class QueryLog {
 public:
  explicit QueryLog(Log log) : log_{std::move(log)} {}

  // It adds to a query log that is there, and touches no other file. Throws Error.
  void start(const Path& file, SteadyTime until);
  void stop();
  [[nodiscard]] bool is_running(SteadyTime now) const { return now < until_.load(); }
  // The present or the last one. Empty if there has been none.
  [[nodiscard]] Path file() const;

  void note(const LoggedQuery& query);
  // Waits a moment for the lines that are on their way.
  void flush();

 private:
  void write();

  Log log_;
  std::atomic<SteadyTime> until_;
  mutable std::mutex mutex_;
  Path path_;
  std::shared_ptr<const Descriptor> file_;
  std::string unwritten_;
  Worker writer_;
};

// `by` is user, host, command, script or size. Throws Error.
QueryRanking rank_queries(const Path& file, std::string_view by, std::int64_t most);

}  // namespace lanai
