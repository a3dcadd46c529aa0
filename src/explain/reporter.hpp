// Fills in reports from a View.
#pragma once

#include "explain/report.hpp"
#include "explain/view.hpp"

namespace lanai {

class Reporter {
 public:
  explicit Reporter(const View& view);

  [[nodiscard]] JobDetail detail(JobIndex index, bool node_by_node) const;
  // The totals are the whole cluster's, even where `user` narrows the jobs.
  [[nodiscard]] QueueReport queue(std::string_view user) const;

 private:
  [[nodiscard]] JobSummary summary(JobIndex index) const;
  [[nodiscard]] double processor_equivalents(const Job& job) const;

  const View& view_;
  Resources configured_;
};

}  // namespace lanai
