// A job that cannot be understood is reported all the same, and says why.
#pragma once

#include "base/error.hpp"
#include "model/job.hpp"

namespace lanai {

// Keeps the first fault, and goes on.
void attempt(Job& job, const auto& step) {
  try {
    step();
  } catch (const Error& error) {
    if (job.unreadable.empty()) job.unreadable = error.what();
  }
}

// For the step that reads what the job asks for.
void attempt_request(Job& job, const auto& step) {
  attempt(job, [&] {
    step();
    if (job.request.procs() > max_procs_per_job) throw Error{"it asks for more than {} processors", max_procs_per_job};
  });
  if (!job.unreadable.empty()) job.request = {.groups = {TaskGroup{}}};
}

}  // namespace lanai
