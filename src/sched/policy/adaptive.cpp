#include "sched/policy/adaptive.hpp"

#include <algorithm>
#include <cmath>

namespace lanai {
namespace {

// A job on this fraction of the processors, or more, has a width of 1.
constexpr double full_width_part = 0.63;
// Terms of the cost of waiting, per second. The first keeps long jobs from costing nothing.
constexpr double least_cost = 0.00008;
constexpr double full_width_cost = 0.008;
// The exponents in the priority factor.
constexpr double cost_exponent = 0.63;
constexpr double procs_exponent = 0.11;
// A job must gain this many times what the reserved jobs are expected to lose.
constexpr double risk_margin = 2.0;
// The automatic wait bound, in multiples of the site's mean run time and of its peak backlog.
constexpr double bound_in_runs = 1.3;
constexpr double bound_in_backlogs = 1.5;
constexpr double longest_bound_in_runs = 8.5;
// The bound is shorter for a wide job, and for one whose walltime is over `long_from` of it; see wait_bound_of().
constexpr double wide_bound_cut = 0.25;
constexpr double long_bound_cut = 5.0;
constexpr double long_from = 0.6;
constexpr double largest_bound_cut = 0.6;
constexpr double peak_decay_days = 90.0;
// A peak is stored only if it is this many times the last, so that few passes have one to store.
constexpr double new_peak_ratio = 1.05;

// From 0 to 1.
double width_of(Amount procs, const AdaptiveScale& scale) {
  return std::min(static_cast<double>(procs) / scale.full_width, 1.0);
}

double decayed_peak(const SiteRuntimeHistory& site, Instant now) {
  const double days = seconds_in(std::max(now - site.peaked_at, Seconds{0})) / seconds_in(std::chrono::days{1});
  return site.peak_backlog * std::exp(-days / peak_decay_days);
}

}  // namespace

std::optional<SiteRuntimeHistory> with_new_peak(const SiteRuntimeHistory& site, double backlog, Instant now) {
  if (backlog <= new_peak_ratio * decayed_peak(site, now)) return std::nullopt;
  auto peaked = site;
  peaked.peak_backlog = backlog;
  peaked.peaked_at = now;
  return peaked;
}

// Even in strict priority order a job waits for the long runs in progress and for the queue, so the bound allows for
// both. It follows the peak and not the present backlog: a bound that fell with the backlog would make many jobs
// overdue at once, although their waits were no longer than the site's longest.
AdaptiveScale adaptive_scale(const BackfillConfig& config, const SiteRuntimeHistory& site, Amount procs_in_service,
                             Instant now) {
  const double full_width = full_width_part * static_cast<double>(std::max<Amount>(procs_in_service, 1));
  if (config.wait_bound.value) return {.wait_bound = *config.wait_bound.value, .full_width = full_width};
  const double run = std::max(site.run.mean, 3600.0);
  const double bound =
      std::min((bound_in_runs * run) + (bound_in_backlogs * decayed_peak(site, now)), longest_bound_in_runs * run);
  return {Seconds{std::llround(bound)}, true, full_width};
}

// An overdue wide job still has to wait for its nodes to drain. An overdue large job keeps its nodes from the next
// overdue job for its whole run. So both become overdue sooner.
Seconds wait_bound_of(Amount procs, Seconds walltime, const AdaptiveScale& scale) {
  if (!scale.is_automatic) return scale.wait_bound;
  const double length = seconds_in(walltime) / seconds_in(scale.wait_bound);
  const double cut = std::min(width_of(procs, scale) * std::max(wide_bound_cut, long_bound_cut * (length - long_from)),
                              largest_bound_cut);
  return Seconds{static_cast<Seconds::rep>(seconds_in(scale.wait_bound) * (1 - cut))};
}

double cost_of_waiting(const RunDistribution& run, Amount procs, const AdaptiveScale& scale) {
  const double width = width_of(procs, scale);
  return run.mean_inverse() + least_cost + (full_width_cost * width * width);
}

double adaptive_factor(const RunDistribution& run, Amount procs, Seconds walltime, Seconds eligible_time,
                       const AdaptiveScale& scale) {
  constexpr double base_value = 33;  // keeps the factor above 0 for 100 days on a million processors
  const double wait_left =
      std::clamp(1 - (seconds_in(eligible_time) / seconds_in(wait_bound_of(procs, walltime, scale))), 1e-6, 1.0);
  const double factor = base_value + (cost_exponent * std::log2(cost_of_waiting(run, procs, scale))) -
                        ((1 - cost_exponent) * std::log2(seconds_in(run.mean()))) -
                        (procs_exponent * std::log2(static_cast<double>(std::max<Amount>(procs, 1)))) -
                        std::log2(wait_left);
  return std::max(factor, 0.0);
}

bool is_worth_the_risk(const RunDistribution& run, Amount procs, Seconds gap, double cost_of_reserved,
                       const AdaptiveScale& scale) {
  return cost_of_waiting(run, procs, scale) * seconds_in(gap) >=
         risk_margin * cost_of_reserved * run.mean_excess_over(gap);
}

}  // namespace lanai
