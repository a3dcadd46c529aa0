// From a View to the reports on its jobs.
#pragma once

#include <string_view>

#include "explain/standing.hpp"
#include "protocol/job_report.hpp"

namespace lanai {

// Which of the unfinished jobs a query is about.
struct JobFilter {
  std::string_view user;  // empty for all
  FlagSet<List> lists{List::active, List::idle, List::blocked};
  bool only_held = false;                  // by Lanai, or deferred
  std::optional<std::string_view> reader;  // leaves out the jobs that their manager hides from this user
};

class Reporter {
 public:
  // Words take most of the time.
  enum class Words : bool { without, with };

  explicit Reporter(const View& view) : view_{view} {}

  [[nodiscard]] JobSummary summary(JobIndex index, Words words = Words::with) const;
  [[nodiscard]] JobDetail detail(JobIndex index, bool node_by_node) const;
  // An array, by the details of the one of its unfinished `jobs` that is next to start.
  [[nodiscard]] JobDetail array_detail(JobIndex next, std::span<const JobIndex> jobs, bool node_by_node) const;
  // All but the paragraph.
  [[nodiscard]] JobDetail particulars(JobIndex index) const;
  // Those on nodes, and then the waiting ones by priority. An array counts by its jobs, and is not itself among them.
  [[nodiscard]] std::vector<JobIndex> select(const JobFilter& filter) const;
  // The whole cluster's, without the jobs.
  [[nodiscard]] QueueReport totals() const;
  [[nodiscard]] QueueReport queue(const JobFilter& filter) const;
  [[nodiscard]] QueueCounts counts(const JobFilter& filter) const;

 private:
  void add_grants(JobIndex index, JobDetail& detail) const;

  const View& view_;
};

}  // namespace lanai
