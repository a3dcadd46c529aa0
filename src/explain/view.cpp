#include "explain/view.hpp"

#include "config/config.hpp"
#include "sched/policy/grants.hpp"
#include "sched/policy/starts.hpp"

namespace lanai {
namespace {

bool uses_any(const Request& request, const Measure& measure) {
  return measure.what != Quantity::resource || request.total(measure.resource) > 0 ||
         request.constraints->generic[measure.resource] > 0 || request.constraints->totals[measure.resource] > 0;
}

bool counts_as_running(JobState state, const Verdict& verdict) {
  return holds_procs(state) || is<Starts, StartSent, Preempts>(verdict);
}

// Whether a waiting job counts against the limits on idle jobs (MAXIJOB, ...).
bool counts_as_idle(const Verdict& verdict) {
  const auto* over = std::get_if<OverLimit>(&verdict);
  return over != nullptr ? over->level == LimitLevel::soft : is_eligible(verdict) || is<Starts, Preempts>(verdict);
}

// All the credentials and nodes of the share tree whose limits could count the job.
std::vector<Credential> limited_credentials(const Credentials& granted, const Config& config) {
  auto all = config.share_tree.nodes_above(granted);
  for (const auto kind : credential_kinds) all.push_back(granted[kind]);
  return all;
}

}  // namespace

View::View(std::shared_ptr<const Snapshot> cluster, std::shared_ptr<const Config> config, Plan plan, Effect effect,
           const View* earlier)
    : cluster_{std::move(cluster)},
      config_{std::move(config)},
      plan_{std::move(plan)},
      effect_{effect},
      bypass_counts_(plan_.decisions.size()) {
  if (earlier != nullptr) carry_bypasses(*earlier);
  if (effect == Effect::made)
    for_each_bypassed(plan_,
                      [&](JobIndex index, std::int64_t count) { bypass_counts_[index] = bypass_count(index) + count; });
  if (effect >= Effect::postponed) return;
  for (const auto& [index, intervention] : plan_.interventions) interventions_.emplace(index, &intervention);
}

void View::carry_bypasses(const View& earlier) {
  const auto changes = cluster_->changes_since(earlier.cluster());
  for (const auto index : changes->gone) {
    const auto count = earlier.bypass_counts_[index];
    if (const auto found = count > 0 ? cluster_->find_job(earlier.job(index).id) : std::nullopt)
      bypass_counts_[*found] = count;
  }
  for (const auto& same : changes->kept)
    std::copy_n(&earlier.bypass_counts_[same.earlier], same.count, &bypass_counts_[same.present]);
}

Credentials View::granted(JobIndex index) const {
  auto credentials = credentials_of(job(index));
  credentials.group = config().group_for(credentials);
  credentials.qos = decision(index).qos;
  credentials.account = decision(index).account;
  return credentials;
}

const Intervention* View::intervention(JobIndex index) const {
  if (const auto fresh = interventions_.find(index); fresh != interventions_.end()) return fresh->second;
  const auto& last = record(index).intervention;
  return last ? &*last : nullptr;
}

const JobRecord& View::record(JobIndex index) const {
  static const JobRecord blank;
  return decision(index).record ? *decision(index).record : blank;
}

const RejectionCounts& View::rejection_counts(JobIndex index) const {
  const std::scoped_lock lock{diagnosis_mutex_};
  return diagnosis().rejection_counts(index);
}

const std::string& View::rejection_text(JobIndex index, std::string (*write)(const View&, JobIndex)) const {
  const auto* const key = &rejection_counts(index);
  std::unique_lock lock{diagnosis_mutex_};
  if (const auto known = rejection_texts_.find(key); known != rejection_texts_.end()) return known->second;
  lock.unlock();
  auto words = write(*this, index);
  lock.lock();
  return rejection_texts_.try_emplace(key, std::move(words)).first->second;
}

std::vector<NodeReport> View::node_reports(JobIndex index) const {
  const std::scoped_lock lock{diagnosis_mutex_};
  return diagnosis().nodes(index);
}

Seconds View::longest_to_start_now(JobIndex index) const {
  const std::scoped_lock lock{diagnosis_mutex_};
  return diagnosis().longest_to_start_now(index);
}

std::optional<JobIndex> View::awaited(const Reserved& reserved) const {
  const std::scoped_lock lock{diagnosis_mutex_};
  return diagnosis().awaited(reserved);
}

Amount View::idle_reserved_procs() const {
  if (std::ranges::none_of(*plan_.reservations,
                           [&](const Reservation& each) { return each.window.contains(plan_.now); }))
    return 0;
  const std::scoped_lock lock{diagnosis_mutex_};
  return diagnosis().idle_reserved_procs();
}

StartForecast View::start_forecast(JobIndex index, Forecast::By by) const {
  const std::scoped_lock lock{forecast_mutex_};
  auto& forecast = forecasts_[by];
  if (!forecast) forecast = std::make_unique<Forecast>(*cluster_, *config_, inventory(), plan_, by);
  return forecast->of(index);
}

std::optional<StartRange> View::start_range(JobIndex index) const {
  if (is_stopped() || !is_trained(plan_.wait_model.get()) || !has_start_range(decision(index))) return std::nullopt;
  const std::scoped_lock lock{forecast_mutex_};
  if (!start_ranges_) start_ranges_ = std::make_unique<StartRanges>(*cluster_, *config_, inventory(), plan_);
  return start_ranges_->of(index);
}

bool View::runs_over_soft_limit(JobIndex index) const {
  std::call_once(over_soft_limit_found_, [this] { find_jobs_over_soft_limit(); });
  return over_soft_limit_.contains(index);
}

void View::find_jobs_over_soft_limit() const {
  const auto has_soft_limit = [](const auto& entry) {
    return std::ranges::any_of(entry.second.limits,
                               [](const auto& rule) { return rule.limit && rule.limit->value.soft; });
  };
  if (std::ranges::none_of(config_->credentials.all(), has_soft_limit)) return;
  std::vector<JobIndex> running;
  for (JobIndex index = 0; index < plan_.decisions.size(); ++index) {
    if (holds_procs(job(index).state)) running.push_back(index);
  }
  std::ranges::stable_sort(running, {}, [&](JobIndex index) { return job(index).started.value_or(plan_.now); });
  EffectivePolicies policies{*cluster_, *config_, inventory()};
  for (const auto index : running) {
    const auto& throttles = policies.of(job(index)).limits.running;
    const auto left = time_left(job(index), &record(index), decision(index).walltime, *config_, plan_.now);
    const Demand demand{&job(index).request, job(index).procs(), left};
    if (policies.usage.broken_by(throttles, demand, LimitLevel::soft) != nullptr) over_soft_limit_.insert(index);
    policies.usage.charge(throttles, demand);
  }
}

const std::vector<JobIndex>& View::unpreemptible_jobs() const {
  std::call_once(unpreemptible_found_, [this] {
    for (JobIndex index = 0; index < plan_.decisions.size(); ++index) {
      const auto& each = job(index);
      if (each.state != JobState::running || each.rerunnable) continue;
      auto flags = flags_of(*config_, grant(*config_, each.credentials));
      flags.add(each.request.flags);
      if (escapes_preemption(*config_, credentials_of(each), flags)) unpreemptible_.push_back(index);
    }
  });
  return unpreemptible_;
}

const Inventory& View::inventory() const {
  std::call_once(inventory_built_, [this] { inventory_ = std::make_unique<const Inventory>(*cluster_, *config_); });
  return *inventory_;
}

Flags View::flags(JobIndex index) const {
  return config_->credentials.all().empty() ? Flags{} : flags_of(*config_, granted(index));
}

std::optional<Scope> View::limit_scope(JobIndex index) const {
  const auto& verdict = decision(index).verdict;
  if (counts_as_running(job(index).state, verdict)) return Scope::running;
  return counts_as_idle(verdict) ? std::optional{Scope::waiting} : std::nullopt;
}

const CountedJobs& View::jobs_counted_against(const LimitKey& key) const {
  std::call_once(counted_jobs_found_, [this] { find_counted_jobs(); });
  return counted_jobs_.at(key);
}

// Handles every exceeded limit at once, so that explaining all jobs costs one walk through the job list.
void View::find_counted_jobs() const {
  constexpr std::size_t max_examples = 4;
  std::unordered_multimap<Credential, std::pair<const LimitKey, CountedJobs>*, OwnHash> by_credential;
  for (const auto& verdict : plan_.decisions.verdicts()) {
    const auto* over = limit_in(verdict);
    if (over == nullptr) continue;
    if (const auto [entry, is_new] = counted_jobs_.try_emplace(*over->limit_key); is_new)
      by_credential.emplace(over->limit_key->who, &*entry);
  }
  const auto count = [&](JobIndex index, Scope scope) {
    const auto credentials = granted(index);
    for (const auto who : limited_credentials(credentials, config())) {
      for (auto [entry, end] = by_credential.equal_range(who); entry != end; ++entry) {
        auto& [key, found] = *entry->second;
        if (key.scope != scope || !counts_against(key, credentials, config()) ||
            !uses_any(job(index).request, key.measure))
          continue;
        if (++found.count <= max_examples) found.examples.push_back(index);
      }
    }
  };
  for (JobIndex index = 0; index < plan_.decisions.size(); ++index) {
    if (counts_as_running(job(index).state, decision(index).verdict)) count(index, Scope::running);
  }
  for (const auto index : plan_.queue) {
    if (counts_as_idle(decision(index).verdict)) count(index, Scope::waiting);
  }
}

FitDiagnosis& View::diagnosis() const {
  if (!diagnosis_) diagnosis_ = std::make_unique<FitDiagnosis>(*cluster_, *config_, inventory(), plan_);
  return *diagnosis_;
}

}  // namespace lanai
