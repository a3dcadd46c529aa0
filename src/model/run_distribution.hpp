// RunDistribution: the run times that one job may have, each with its probability. sched/policy/prediction.hpp makes
// it. A single figure would not do, because many jobs either fail within seconds or run for hours.
#pragma once

#include <memory>
#include <vector>

#include "base/time.hpp"

namespace lanai {

class RunDistribution {
 public:
  struct Sample {
    double seconds = 0;
    double weight = 0;

    friend bool operator==(const Sample&, const Sample&) = default;
  };

  // There must be a sample, and all seconds and weights must be above 0. The weights need not add up to 1.
  explicit RunDistribution(std::vector<Sample> samples);

  [[nodiscard]] Seconds mean() const;
  [[nodiscard]] Seconds geometric_mean() const;
  // The mean of 1 / seconds, which is how much one second of waiting is expected to add to the job's slowdown.
  [[nodiscard]] double mean_inverse() const { return mean_inverse_; }
  // The shortest run time that the job stays within with at least this probability.
  [[nodiscard]] Seconds quantile(double probability) const;
  // The mean of max(run time - limit, 0), in seconds.
  [[nodiscard]] double mean_excess_over(Seconds limit) const;
  // The mean remaining time of a job that has run for `elapsed`, which rules out every shorter run time. A job that has
  // outlasted all samples is expected to run as long again.
  [[nodiscard]] Seconds rest_after(Seconds elapsed) const;

  friend bool operator==(const RunDistribution&, const RunDistribution&) = default;

 private:
  std::vector<Sample> samples_;  // the weights add up to 1
  double mean_ = 0;
  double mean_inverse_ = 0;
};
using RunDistributionPtr = std::shared_ptr<const RunDistribution>;

}  // namespace lanai
