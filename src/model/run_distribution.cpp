#include "model/run_distribution.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace lanai {
namespace {

Seconds at_least_a_second(double seconds) { return Seconds{std::max(std::llround(seconds), 1LL)}; }

}  // namespace

RunDistribution::RunDistribution(std::vector<Sample> samples) : samples_{std::move(samples)} {
  double total = 0;
  for (const auto& sample : samples_) total += sample.weight;
  for (auto& [seconds, weight] : samples_) {
    weight /= total;
    mean_ += weight * seconds;
    mean_inverse_ += weight / seconds;
  }
}

Seconds RunDistribution::mean() const { return at_least_a_second(mean_); }

Seconds RunDistribution::geometric_mean() const {
  double logarithm = 0;
  for (const auto& [seconds, weight] : samples_) logarithm += weight * std::log(seconds);
  return at_least_a_second(std::exp(logarithm));
}

Seconds RunDistribution::quantile(double probability) const {
  auto sorted = samples_;
  std::ranges::sort(sorted, {}, &Sample::seconds);
  for (const auto& [seconds, weight] : sorted) {
    probability -= weight;
    if (probability <= 0) return at_least_a_second(seconds);
  }
  return at_least_a_second(sorted.back().seconds);
}

double RunDistribution::mean_excess_over(Seconds limit) const {
  double excess = 0;
  for (const auto& [seconds, weight] : samples_) excess += weight * std::max(seconds - seconds_in(limit), 0.0);
  return excess;
}

Seconds RunDistribution::rest_after(Seconds elapsed) const {
  double still_running = 0;
  for (const auto& [seconds, weight] : samples_) still_running += seconds > seconds_in(elapsed) ? weight : 0;
  return at_least_a_second(still_running > 0 ? mean_excess_over(elapsed) / still_running : seconds_in(elapsed));
}

}  // namespace lanai
