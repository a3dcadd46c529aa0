#include "daemon/api/job_expression.hpp"

#include <algorithm>

#include "base/pattern.hpp"
#include "base/text.hpp"

namespace lanai {
namespace {

std::vector<JobIndex> unfinished_jobs(const Snapshot& cluster, const auto& matches) {
  std::vector<JobIndex> found;
  for (JobIndex index = 0; index < cluster.jobs().size(); ++index) {
    const auto& job = cluster.job(index);
    if (job.state != JobState::finished && job.state != JobState::array_parent && matches(job.short_id()))
      found.push_back(index);
  }
  return found;
}

std::vector<JobIndex> jobs_of_array(const Snapshot& cluster, std::string_view array) {
  const auto prefix = array.substr(0, array.find("[]") + 1);
  return unfinished_jobs(cluster, [&](std::string_view id) { return id.starts_with(prefix); });
}

// Whether the expression means an element of an array, and must not be read as a pattern. That holds for 12[3] always,
// and for 12[34] while there is an array 12.
bool is_array_element(const Snapshot& cluster, std::string_view expression) {
  const auto [number, rest] = cut(expression, "[");
  const auto index = cut(rest, "]").first;
  if (!parse_integer(number) || !parse_integer(index) || !expression.ends_with(']')) return false;
  const auto prefix = expression.substr(0, number.size() + 1);
  return index.size() == 1 ||
         !unfinished_jobs(cluster, [&](std::string_view id) { return id.starts_with(prefix); }).empty();
}

}  // namespace

bool is_whole_array(std::string_view expression) {
  return cut(expression, ".").first.ends_with("[]") && expression.find(',') == std::string_view::npos;
}

JobSelection select_jobs(const Snapshot& cluster, std::string_view expression, bool unanchored) {
  if (expression == "ALL") return {unfinished_jobs(cluster, [](std::string_view) { return true; })};

  if (is_whole_array(expression)) return {jobs_of_array(cluster, expression)};

  JobSelection named{.by_id = true};
  const auto ids = split(expression, ",");
  for (const auto id : ids) {
    const auto before = named.jobs.size();
    if (is_whole_array(id)) {
      std::ranges::copy(jobs_of_array(cluster, id), std::back_inserter(named.jobs));
    } else if (const auto index = cluster.find_job(id)) {
      named.jobs.push_back(*index);
    }
    if (named.jobs.size() == before && named.unknown.empty()) named.unknown = id;
  }
  if (named.unknown.empty()) return named;
  if (is_array_element(cluster, expression)) return {};

  const Pattern pattern{expression, {.whole = !unanchored}};
  return {unfinished_jobs(cluster, [&](std::string_view id) { return pattern.matches(id); }), false,
          named.jobs.empty() ? "" : named.unknown};
}

}  // namespace lanai
