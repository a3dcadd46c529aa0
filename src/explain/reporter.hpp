// From a View to the reports that commands print.
#pragma once

#include <string_view>

#include "explain/report.hpp"
#include "explain/view.hpp"

namespace lanai {

class Reporter {
 public:
  explicit Reporter(const View& view) : view_{view} {}

  [[nodiscard]] JobSummary summary(JobIndex index) const;
  [[nodiscard]] JobDetail detail(JobIndex index, bool node_by_node) const;
  // Of one user's jobs, unless `user` is empty. The totals are always the cluster's.
  [[nodiscard]] QueueReport queue(std::string_view user) const;
  [[nodiscard]] ReservationSummary summary(const Reservation& reservation) const;
  // Those of jobs, and then the others.
  [[nodiscard]] ReservationReport reservations() const;

 private:
  void add_grants(JobIndex index, JobDetail& detail) const;

  const View& view_;
};

}  // namespace lanai
