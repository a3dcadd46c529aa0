// A job that cannot be understood is reported all the same, and says why.
#pragma once

#include "base/error.hpp"
#include "common/request_limits.hpp"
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
    require_within_limits(job);
  });
  if (job.unreadable.empty()) return;
  job.request = {.groups = {TaskGroup{}}};
  job.dependencies.resize(std::min(job.dependencies.size(), max_names_per_list));
}

}  // namespace lanai
