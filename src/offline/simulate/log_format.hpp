// The interface that each job log format implements (Standard Workload Format, PBS accounting logs, Maui's statistics),
// and the helpers that the formats share. read_trace() feeds a log's lines to a format, which builds a Trace.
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

// Collects a log's jobs into a Trace, storing each distinct resource request once.
class TraceBuilder {
 public:
  // Shortens the job's run time to its walltime. A job without a positive run time is counted as dropped.
  void add(TraceJob job, const Request& request);
  // Notes that job `id` will be replayed differently from how it ran. `what` completes a sentence that begins
  // "3 jobs ", and must outlive the builder.
  void note_change(std::string_view what, std::string_view id);
  Trace& trace() { return trace_; }
  // Sorts the jobs by submit time, and adds the notes.
  Trace finish() &&;

 private:
  Trace trace_;
  std::unordered_map<Request, std::size_t, OwnHash> request_indexes_;
  std::map<std::string_view, DroppedJobs::Count> changes_;
};

class LogFormat {
 public:
  LogFormat() = default;
  LogFormat(const LogFormat&) = delete;
  LogFormat& operator=(const LogFormat&) = delete;
  virtual ~LogFormat() = default;

  [[nodiscard]] virtual std::string_view name() const = 0;
  // True if the line belongs to this format and to no other.
  [[nodiscard]] virtual bool recognises(std::string_view line) = 0;
  // Reads one line that is not blank. Throws Error if the line is malformed; the caller adds the file and line number.
  virtual void read(std::string_view line, TraceBuilder& builder) = 0;
  // True if read() throws for every truncated line. Otherwise the caller warns of a last line without a newline.
  [[nodiscard]] virtual bool detects_truncation() const { return true; }
  // Called after the last line of the last file.
  virtual void finish(TraceBuilder& /*builder*/) {}
};

std::unique_ptr<LogFormat> standard_workload_format();
std::unique_ptr<LogFormat> pbs_accounting_format();
std::unique_ptr<LogFormat> maui_statistics_format();

// Detects a run of a job that is recorded twice, as happens when two log files overlap.
class DuplicateRuns {
 public:
  // Remembers the run, and returns true if it was seen before.
  bool is_duplicate(std::string_view id, Instant start);

 private:
  std::unordered_set<std::string> seen_;
};

// Splits the line at blanks and tabs. `fields` is overwritten, so that its memory is reused from line to line.
void split_fields(std::string_view line, std::vector<std::string_view>& fields);
// The text in single quotes for a message, shortened to 40 bytes.
std::string quote(std::string_view text);

}  // namespace lanai::simulate
