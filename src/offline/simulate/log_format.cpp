#include "offline/simulate/log_format.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "base/text.hpp"

namespace lanai::simulate {

void TraceBuilder::add(TraceJob job, const Request& request) {
  if (job.run <= Seconds{0}) {
    trace_.dropped.add_job(DropReason::no_run_time, job.id);
    return;
  }
  if (const auto limit = job.walltime.value_or(forever); job.run > limit) {
    job.run = limit;
    note_change("ran past the walltime, which ends a run here", job.id);
  }
  const auto [entry, is_new] = request_indexes_.try_emplace(request, request_indexes_.size());
  if (is_new) trace_.requests.push_back(request);
  job.request = entry->second;
  trace_.jobs.push_back(std::move(job));
}

void TraceBuilder::note_change(std::string_view what, std::string_view id) {
  auto& count = changes_[what];
  if (++count.jobs == 1) count.example = id;
}

Trace TraceBuilder::finish() && {
  for (const auto& [what, count] : changes_) {
    trace_.notes.push_back(fmt::format("{} {} (such as job {})", counted(count.jobs, "job"), what, count.example));
  }
  if (!std::ranges::is_sorted(trace_.jobs, {}, &TraceJob::submitted)) {
    std::ranges::stable_sort(trace_.jobs, {}, &TraceJob::submitted);
  }
  return std::move(trace_);
}

bool DuplicateRuns::is_duplicate(std::string_view id, Instant start) {
  return !seen_.insert(fmt::format("{} {}", id, to_epoch(start))).second;
}

void split_fields(std::string_view line, std::vector<std::string_view>& fields) {
  const auto is_blank = [](char character) { return character == ' ' || character == '\t'; };
  fields.clear();
  for (const auto* at = line.begin(); at != line.end();) {
    const auto* const first = std::find_if_not(at, line.end(), is_blank);
    at = std::find_if(first, line.end(), is_blank);
    if (first != at) fields.emplace_back(first, at);
  }
}

std::string quote(std::string_view text) {
  constexpr std::size_t max_length = 40;
  return fmt::format("'{}{}'", text.substr(0, max_length), text.size() > max_length ? "..." : "");
}

}  // namespace lanai::simulate
