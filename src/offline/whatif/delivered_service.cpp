#include "offline/whatif/delivered_service.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/text.hpp"
#include "sched/policy/priority.hpp"

namespace lanai::advise {
namespace {

// By how many percentage points a credential's share may move, as a mean over the periods.
constexpr double share_tolerance = 3;
// A mean wait may grow by this factor, or by a minute.
constexpr double wait_tolerance = 1.1;

struct WeightedKind {
  CredentialKind kind;
  Factor priority;
  Factor share;
};
constexpr std::array weighted_kinds{WeightedKind{CredentialKind::user, Factor::user, Factor::user_share},
                                    WeightedKind{CredentialKind::group, Factor::group, Factor::group_share},
                                    WeightedKind{CredentialKind::account, Factor::account, Factor::account_share},
                                    WeightedKind{CredentialKind::queue, Factor::queue, Factor::queue_share},
                                    WeightedKind{CredentialKind::qos, Factor::qos, Factor::qos_share}};

bool has_weight(const Config& config, Factor factor) {
  return config.priority[factor].weight != 0 && config.priority[component_of(factor)].weight != 0;
}

// A share tree divides the cluster among accounts or groups, and their users.
bool has_weight(const Config& config, const WeightedKind& each) {
  const bool is_in_tree = each.kind != CredentialKind::queue && each.kind != CredentialKind::qos;
  return has_weight(config, each.priority) || has_weight(config, each.share) ||
         (is_in_tree && has_weight(config, Factor::tree_share));
}

// Equal periods, from the first submission to the last.
struct SharePeriods {
  Instant start;
  Seconds length;
  std::size_t count;

  void charge(const simulate::JobOutcome& outcome, std::vector<double>& usage) const {
    usage.resize(count);
    for (auto period = static_cast<std::size_t>((outcome.started - start) / length); period < count; ++period) {
      const auto from = start + (length * static_cast<std::int64_t>(period));
      if (from >= outcome.end()) break;
      const auto overlap = std::min(outcome.end(), from + length) - std::max(outcome.started, from);
      usage[period] += seconds_in(overlap) * static_cast<double>(outcome.procs);
    }
  }
};

SharePeriods periods_of(std::span<const simulate::JobOutcome> outcomes, const Config& config) {
  constexpr std::int64_t most_periods = 1000;
  const auto span = std::max(outcomes.back().submitted - outcomes.front().submitted, Seconds{4});
  const auto memory = std::max(config.fairshare.depth * config.fairshare.interval, Seconds{1});
  const auto count = std::clamp<std::int64_t>(span / memory, 4, most_periods);
  return {outcomes.front().submitted, span / count, static_cast<std::size_t>(count)};
}

// In percentage points. Each period counts in proportion to the work that was done in it.
double share_moved(const Credential& who, const DeliveredService& present, const DeliveredService& proposed) {
  const auto share = [&](const DeliveredService& service, std::size_t period) {
    const auto own = service.usage.find(who);
    const auto& all = service.usage.at(whole_system);
    return own != service.usage.end() && period < all.size() && all[period] > 0 ? own->second[period] / all[period] : 0;
  };
  const auto& work = present.usage.at(whole_system);
  double moved = 0;
  for (std::size_t period = 0; period < work.size(); ++period)
    moved += work[period] * std::abs(share(proposed, period) - share(present, period));
  return 100 * moved / std::max(std::accumulate(work.begin(), work.end(), 0.0), 1.0);
}

bool grows_too_much(double wait, double new_wait) { return new_wait > std::max(wait_tolerance * wait, wait + 60); }

std::string describe_credential(const Credential& who) {
  return fmt::format("{} {}", to_string(who.kind), printable(who.name.view()));
}

std::string describe_longer_wait(std::string_view whose, double wait, double new_wait) {
  return fmt::format("the mean wait of {} would have grown from {} to {}, which is over {:.0f}% more", whose,
                     format_duration(Seconds{std::llround(wait)}), format_duration(Seconds{std::llround(new_wait)}),
                     100 * (wait_tolerance - 1));
}

}  // namespace

bool weighs_credentials(const Config& config) {
  return std::ranges::any_of(weighted_kinds, [&](const WeightedKind& each) { return has_weight(config, each); });
}

DeliveredService::DeliveredService(std::span<const simulate::JobOutcome> outcomes, const Config& config,
                                   const simulate::ReplayCluster& cluster) {
  const auto periods = periods_of(outcomes, config);
  const auto procs = cluster.procs();
  for (const auto& outcome : outcomes) {
    const auto count_wait = [&](MeanWait& sum) { sum = {sum.seconds + seconds_in(outcome.wait()), sum.jobs + 1}; };
    periods.charge(outcome, usage[whole_system]);
    if (4 * outcome.procs >= procs) count_wait(wide);
    if (2 * outcome.procs >= procs) count_wait(widest);
    for (const auto& each : weighted_kinds) {
      const auto who = outcome.granted[each.kind];
      if (who.name.empty() || !has_weight(config, each)) continue;
      periods.charge(outcome, usage[who]);
      if (has_weight(config, each.priority) &&
          fixed_priority(config, who, find_queue(cluster.queues, outcome.granted.queue)) > 0)
        count_wait(favoured[who]);
    }
  }
}

// Of several credentials that lose, the worst is named.
std::string exceeded_tolerance(const DeliveredService& present, const DeliveredService& proposed) {
  std::pair<double, std::string> worst;
  for (const auto& [who, usage] : present.usage) {
    if (const double moved = share_moved(who, present, proposed); moved > share_tolerance && who != whole_system) {
      worst = std::max(worst, {moved, fmt::format("the share of {} would have moved by {:.1f} points, which is over {}",
                                                  describe_credential(who), moved, share_tolerance)});
    }
  }
  if (!worst.second.empty()) return worst.second;
  for (const auto& [who, wait] : present.favoured) {
    const auto found = proposed.favoured.find(who);
    const double new_wait = found != proposed.favoured.end() ? found->second.mean() : 0;
    if (grows_too_much(wait.mean(), new_wait))
      worst = std::max(worst,
                       {new_wait - wait.mean(), describe_longer_wait(describe_credential(who), wait.mean(), new_wait)});
  }
  if (!worst.second.empty()) return worst.second;
  if (grows_too_much(present.wide.mean(), proposed.wide.mean()))
    return describe_longer_wait("wide jobs", present.wide.mean(), proposed.wide.mean());
  if (grows_too_much(present.widest.mean(), proposed.widest.mean()))
    return describe_longer_wait("jobs on half the cluster or more", present.widest.mean(), proposed.widest.mean());
  return "";
}

}  // namespace lanai::advise
