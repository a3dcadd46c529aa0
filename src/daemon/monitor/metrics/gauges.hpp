// The present value of each metric, for Prometheus and for the alerts alike.
#pragma once

#include <functional>
#include <span>

#include "config/metric_names.hpp"
#include "daemon/monitor/metrics/observation.hpp"
#include "daemon/monitor/metrics/queue_figures.hpp"
#include "protocol/job_report.hpp"

namespace lanai {

// What several metrics need is worked out once, when the first of them is read.
class Gauges {
 public:
  // The labels' values are in the order of the metric's labels.
  using Sink = std::function<void(std::span<const std::string_view> labels, double value)>;

  explicit Gauges(const Observation& observation) : seen_{observation} {}

  // Before the first View, it gives nothing of the cluster.
  void read(Metric metric, const Sink& sink);

  [[nodiscard]] const Observation& observation() const { return seen_; }
  // These need a View.
  const QueueFigures& queue();
  const QueueReport& totals();
  const std::vector<Amount>& active_slots();  // by NodeIndex

 private:
  void read_daemon(Metric metric, const Sink& sink) const;
  void read_load(Metric metric, const Sink& sink) const;
  void read_cluster(Metric metric, const Sink& sink);
  void read_reserved(const Sink& sink);
  void read_classes(Metric metric, const Sink& sink);
  void read_nodes(Metric metric, const Sink& sink);
  void read_jobs(Metric metric, const Sink& sink) const;

  const Observation& seen_;
  std::optional<QueueFigures> queue_;
  std::optional<QueueReport> totals_;
  std::optional<std::vector<Amount>> active_slots_;
};

// In Prometheus's text format.
std::string metrics_page(const Observation& observation);

}  // namespace lanai
