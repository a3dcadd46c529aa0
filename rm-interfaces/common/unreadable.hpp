// Helpers for adapters that read jobs. A job that cannot be understood must not fail the poll: it is still listed, with
// the reason in Job::unreadable, and is never started.
#pragma once

#include "base/error.hpp"
#include "common/request_limits.hpp"
#include "model/job.hpp"

namespace lanai {

// Runs `step`. If it throws Error, stores the message in job.unreadable, unless an earlier message is there.
void try_read(Job& job, const auto& step) {
  try {
    step();
  } catch (const Error& error) {
    if (job.unreadable.empty()) job.unreadable = error.what();
  }
}

// Like try_read(), for the step that reads the job's request; also checks the request's size limits. If the job is
// unreadable afterwards, its request is replaced by a single one-processor task.
void try_read_request(Job& job, const auto& step) {
  try_read(job, [&] {
    step();
    require_within_limits(job);
  });
  if (job.unreadable.empty()) return;
  job.request = {.groups = {TaskGroup{}}};
  job.dependencies.resize(std::min(job.dependencies.size(), max_names_per_list));
}

}  // namespace lanai
