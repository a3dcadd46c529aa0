// What the readers of the several kinds of log have in common.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "base/hash.hpp"
#include "offline/simulate/trace.hpp"

namespace lanai::simulate {

class TraceBuilder {
 public:
  // Cuts its run at its walltime, or drops it if it has no run.
  void add(TraceJob job, const Request& request);
  // For jobs that are replayed, though not quite as they ran. `what` goes on from "3 jobs", and must outlive this.
  void remark(std::string_view what, std::string_view id);
  Trace& trace() { return trace_; }
  Trace finish() &&;

 private:
  Trace trace_;
  std::unordered_map<Request, std::size_t, OwnHash> places_;
  std::map<std::string_view, Dropped::Count> remarks_;
};

class LogFormat {
 public:
  LogFormat() = default;
  LogFormat(const LogFormat&) = delete;
  LogFormat& operator=(const LogFormat&) = delete;
  virtual ~LogFormat() = default;

  [[nodiscard]] virtual std::string_view name() const = 0;
  // Whether the line could come from no other kind of log.
  [[nodiscard]] virtual bool recognises(std::string_view line) = 0;
  // The line is not blank. Throws Error, without the place, if it is garbled.
  virtual void read(std::string_view line, TraceBuilder& builder) = 0;
  // Whether read() notices every line that was cut short.
  [[nodiscard]] virtual bool notices_cuts() const { return true; }
  virtual void finish(TraceBuilder& /*builder*/) {}
};

std::unique_ptr<LogFormat> standard_workload_format();
std::unique_ptr<LogFormat> pbs_accounting_format();
std::unique_ptr<LogFormat> maui_statistics_format();

// Notices a job's run that is recorded twice, as when a file is given twice.
class Repeats {
 public:
  bool is_repeat(std::string_view id, Instant start);

 private:
  std::unordered_set<std::string> seen_;
};

// Like split(), but into a vector that is used again.
void split_fields(std::string_view line, std::vector<std::string_view>& fields);
// In quotes, and cut short if it is long.
std::string quote(std::string_view text);

}  // namespace lanai::simulate
