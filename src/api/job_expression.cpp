#include "api/job_expression.hpp"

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

// 12[3] is not a way to say 123, and nor is 12[34] while there is an array 12.
bool is_array_element(const Snapshot& cluster, std::string_view expression) {
  const auto [number, rest] = cut(expression, "[");
  const auto index = cut(rest, "]").first;
  if (!parse_integer(number) || !parse_integer(index) || !expression.ends_with(']')) return false;
  const auto prefix = expression.substr(0, number.size() + 1);
  return index.size() == 1 ||
         !unfinished_jobs(cluster, [&](std::string_view id) { return id.starts_with(prefix); }).empty();
}

}  // namespace

bool is_whole_array(std::string_view expression) { return cut(expression, ".").first.ends_with("[]"); }

JobSelection select_jobs(const Snapshot& cluster, std::string_view expression, bool unanchored) {
  if (expression == "ALL") return {unfinished_jobs(cluster, [](std::string_view) { return true; })};

  if (is_whole_array(expression)) {
    const auto prefix = expression.substr(0, expression.find("[]") + 1);
    return {unfinished_jobs(cluster, [&](std::string_view id) { return id.starts_with(prefix); })};
  }

  JobSelection named{.by_id = true};
  const auto ids = split(expression, ",");
  for (const auto id : ids) {
    const auto index = cluster.find_job(id);
    if (index) named.jobs.push_back(*index);
    if (!index && named.unknown.empty()) named.unknown = id;
  }
  if (named.unknown.empty()) return named;
  if (is_array_element(cluster, expression)) return {};

  const Pattern pattern{expression, {.whole = !unanchored}};
  return {unfinished_jobs(cluster, [&](std::string_view id) { return pattern.matches(id); }), false,
          named.jobs.empty() ? "" : named.unknown};
}

}  // namespace lanai
