#include "daemon/job_expression.hpp"

#include <algorithm>

#include "base/pattern.hpp"
#include "base/text.hpp"

namespace lanai {
namespace {

std::vector<JobIndex> unfinished_jobs(const Snapshot& cluster, const auto& matches) {
  std::vector<JobIndex> found;
  for (JobIndex index = 0; index < cluster.jobs().size(); ++index) {
    const auto& job = cluster.job(index);
    if (job.state != JobState::finished && matches(job.short_id())) found.push_back(index);
  }
  return found;
}

}  // namespace

JobSelection select_jobs(const Snapshot& cluster, std::string_view expression, bool unanchored) {
  if (expression == "ALL") return {unfinished_jobs(cluster, [](std::string_view) { return true; })};

  if (const auto array = cut(expression, ".").first; array.ends_with("[]")) {
    const auto prefix = array.substr(0, array.size() - 1);
    return {unfinished_jobs(cluster, [&](std::string_view id) { return id.starts_with(prefix); })};
  }

  JobSelection named{.by_id = true};
  const auto ids = split(expression, ",");
  for (const auto id : ids) {
    if (const auto index = cluster.find_job(id)) named.jobs.push_back(*index);
  }
  if (named.jobs.size() == ids.size()) return named;

  const Pattern pattern{expression, {.whole = !unanchored}};
  return {unfinished_jobs(cluster, [&](std::string_view id) { return pattern.matches(id); })};
}

}  // namespace lanai
