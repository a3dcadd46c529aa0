#include "sched/policy/fairshare.hpp"
#include "config/config.hpp"

#include <algorithm>

namespace lanai {
namespace {

double gap_of(const ShareTarget& target, double percent, bool relative) {
  const double gap = relative ? 1 - (percent / target.value) : target.value - percent;
  switch (target.kind) {
    case ShareTarget::Kind::target: return gap;
    case ShareTarget::Kind::floor: return std::max(gap, 0.0);
    case ShareTarget::Kind::ceiling: return std::min(gap, 0.0);
    case ShareTarget::Kind::cap:
    case ShareTarget::Kind::percent_cap: break;
  }
  return 0;
}

// Calls `visit(age, amount)`, with age in windows. A slice recorded under a different FSINTERVAL may span several
// windows, and is then spread evenly over its time.
void for_each_charge(const FairshareUsage& usage, Credential who, const FairshareConfig& config, Instant now,
                     const auto& visit) {
  const auto entry = usage.find(who);
  if (entry == usage.end()) return;
  const auto oldest = config.oldest_window(now);
  for (const auto& [begin, end, amount] : entry->second) {
    if (end <= oldest || begin > now + config.interval) continue;  // a future slice came from a wrong clock
    const Window span{begin, end};
    for (auto window = config.window_of(std::max(begin, oldest)); window < end; window += config.interval) {
      const auto fraction =
          std::chrono::duration<double>{span.overlap({window, window + config.interval})} / span.length();
      visit(static_cast<std::size_t>(std::max(now - window, Seconds{0}) / config.interval), amount * fraction);
    }
  }
}

}  // namespace

std::vector<double> usage_by_window(const FairshareUsage& usage, Credential who, const FairshareConfig& config,
                                    Instant now) {
  std::vector<double> windows;
  for_each_charge(usage, who, config, now, [&](std::size_t age, double amount) {
    windows.resize(std::max(windows.size(), age + 1));
    windows[age] += amount;
  });
  return windows;
}

const Sourced<ShareTarget>* share_target(const Config& config, Credential who) {
  if (!config.fairshare.is_on()) return nullptr;
  const auto* target = config.credentials.find(who, &CredentialPolicy::share_target);
  const bool inherited = !config.credentials.of(who).share_target || who.name == default_name;
  return target != nullptr && inherited && target->value.is_cap() ? nullptr : target;
}

bool is_exempt(const Config& config, const Credentials& granted) {
  const auto* exempt = config.credentials.find(granted[CredentialKind::queue], &CredentialPolicy::share_exempt);
  return exempt != nullptr && exempt->value;
}

std::optional<std::size_t> Shares::add_credential(Credential who) {
  if (!config_.fairshare.is_on()) return std::nullopt;
  const auto [entry, is_new] = indexes_.try_emplace(who);
  if (const auto* target = is_new ? share_target(config_, who) : nullptr) {
    entry->second = standings_.size();
    standings_.push_back({who});
    targets_.push_back(target);
  }
  return entry->second;
}

void Shares::refresh(const FairshareUsage& usage, Instant now) {
  if (standings_.empty()) return;
  total_ = weighted(usage, whole_system, now);
  for (std::size_t index = 0; index < standings_.size(); ++index) {
    auto& [who, used, percent, gap] = standings_[index];
    used = weighted(usage, who, now);
    percent = total_ > 0 ? 100 * used / total_ : 0;
    gap = total_ > 0 ? gap_of(targets_[index]->value, percent, config_.fairshare.relative) : 0;
  }
}

// A percentage cap ignores the job's own charge. Otherwise no first job could start, as it would be 100% of all usage.
std::optional<OverShare> Shares::check_cap(std::size_t index, double charge) const {
  const auto& [target, origin] = *targets_[index];
  const auto& standing = standings_[index];
  const bool in_percent = target.kind == ShareTarget::Kind::percent_cap;
  const double used = in_percent ? standing.percent : standing.used;
  const double with_job = in_percent ? used : used + charge;
  if (with_job <= target.value) return std::nullopt;
  return OverShare{standing.who, in_percent, used, with_job, target.value, origin};
}

double Shares::weighted(const FairshareUsage& usage, Credential who, Instant now) {
  double sum = 0;
  for_each_charge(usage, who, config_.fairshare, now,
                  [&](std::size_t age, double amount) { sum += amount * weight_of(age); });
  return sum;
}

double Shares::weight_of(std::size_t age) {
  while (weights_.size() <= age) weights_.push_back(std::min(weights_.back() * config_.fairshare.decay, 1e100));
  return weights_[age];
}

}  // namespace lanai
