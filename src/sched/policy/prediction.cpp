#include "sched/policy/prediction.hpp"

#include <algorithm>
#include <cmath>

#include "base/text.hpp"

namespace lanai {
namespace {

using RunSamples = std::vector<RunDistribution::Sample>;

constexpr std::size_t runs_kept = 16;
// The weight of a run relative to the next newer one, and the factors for each trait in which it differs from the job.
constexpr double fading = 0.77;
constexpr double other_walltime = 0.2;
constexpr double other_procs = 0.35;
constexpr double other_name = 0.3;
// The weight of a running job with the same traits, and of all the site's runs together.
constexpr double running_weight = 0.5;
constexpr double site_weight = 0.25;
// Shorter runs count as this many seconds.
constexpr double shortest_run = 40;
// Any user's long runs exceed a geometric mean somewhat, so this much of ln(actual / suggested) is not corrected for.
constexpr double usual_surprise = 1.3;
constexpr double surprise_gain = 0.7;

constexpr std::size_t walltime_bins = 12;
// Every prediction changes with the bins' shares, so those move only after this many runs, and by this much of the way.
constexpr std::int64_t runs_between_updates = 100;
constexpr double share_step = 0.1;

double log_of(Seconds run) { return std::log(std::max(seconds_in(run), shortest_run)); }

double likeness_of(const JobTraits& one, const JobTraits& other) {
  return (one.walltime == other.walltime ? 1 : other_walltime) * (one.procs == other.procs ? 1 : other_procs) *
         (one.name == other.name ? 1 : other_name);
}

RunSamples samples_for(const RunEvidence& evidence, const JobTraits& traits) {
  RunSamples samples;
  const auto runs = evidence.history != nullptr ? std::span{evidence.history->runs} : std::span<const PastRun>{};
  samples.reserve(evidence.running.size() + runs.size() + walltime_bins);
  // A running job ends between now and its walltime.
  for (const auto& [other, run] : evidence.running) {
    samples.push_back(
        {std::sqrt(seconds_in(run) * seconds_in(other.walltime)), running_weight * likeness_of(other, traits)});
  }
  // A run that is unlike the job does little to reduce the weight of older runs.
  double freshness = 1;
  for (const auto& [other, run] : runs) {
    const double likeness = likeness_of(other, traits);
    samples.push_back({seconds_in(run), freshness * likeness});
    freshness *= 1 - ((1 - fading) * likeness);
  }
  double middle_of_bin = seconds_in(traits.walltime) * std::sqrt(0.5);
  for (std::size_t bin = 0; bin < walltime_bins; ++bin) {
    const double share = bin < evidence.site.size() ? evidence.site[bin].share : 1.0 / walltime_bins;
    if (share > 0) samples.push_back({middle_of_bin, site_weight * share});
    middle_of_bin /= 2;
  }
  return samples;
}

RunDistribution distribution_of(RunSamples samples, double lengthening, Seconds longest) {
  const double most = std::max(seconds_in(longest), 1.0);
  for (auto& sample : samples) sample.seconds = std::min(std::max(sample.seconds, shortest_run) * lengthening, most);
  return RunDistribution{std::move(samples)};
}

void count_in_bins(const PastRun& past, std::vector<WalltimeBin>& bins) {
  bins.resize(walltime_bins, {.share = 1.0 / walltime_bins});
  const double halvings =
      std::log2(std::max(seconds_in(past.traits.walltime) / std::max(seconds_in(past.run), 1.0), 1.0));
  ++bins[std::min(static_cast<std::size_t>(halvings), walltime_bins - 1)].recent;
  std::int64_t runs = 0;
  for (const auto& bin : bins) runs += bin.recent;
  if (runs < runs_between_updates) return;
  for (auto& bin : bins)
    bin = {.share = std::lerp(bin.share, static_cast<double>(bin.recent) / static_cast<double>(runs), share_step)};
}

}  // namespace

// The hash is stored, so it is FNV-1a and not std::hash, which may change.
JobTraits traits_of(const Job& job) {
  std::uint32_t hash = 2'166'136'261U;
  for (const char character : job.name) {
    if (!is_digit(character)) hash = (hash ^ static_cast<unsigned char>(character)) * 16'777'619U;
  }
  return {job.walltime.value_or(unlimited_walltime), job.procs(), hash};
}

RunEvidence finished_runs_of(const RuntimeHistories& histories, Name user) {
  RunEvidence evidence{histories.of(user).get()};
  if (histories.site) evidence.site = histories.site->bins;
  return evidence;
}

RunDistribution predict_run(const RunEvidence& evidence, const JobTraits& traits, Seconds longest) {
  const double excess =
      evidence.history != nullptr ? std::max(evidence.history->surprise.mean - usual_surprise, 0.0) : 0;
  return distribution_of(samples_for(evidence, traits), std::exp(surprise_gain * excess),
                         std::min(longest, traits.walltime));
}

Seconds suggested_run(const RuntimeHistories& histories, Name user, const JobTraits& traits) {
  return distribution_of(samples_for(finished_runs_of(histories, user), traits), 1, traits.walltime).geometric_mean();
}

void learn(const RuntimeSample& sample, const RuntimeHistories& histories, RuntimeHistories& changes) {
  const auto& [traits, run] = sample.past;
  const double work = static_cast<double>(std::max<Amount>(traits.procs, 1)) * std::max(seconds_in(run), 1.0);
  const auto& before = changes.of(sample.user) ? changes.of(sample.user) : histories.of(sample.user);
  auto history = before ? *before : RuntimeHistory{};
  history.runs.insert(history.runs.begin(), sample.past);
  history.runs.resize(std::min(history.runs.size(), runs_kept));
  // Old samples decay in proportion to the new run's work, by about a tenth at most, so that many tiny jobs cannot
  // erase a large underestimate.
  history.surprise.add(work, log_of(run) - log_of(sample.suggested),
                       std::exp(-std::min(work / (history.surprise.work + 1), 0.1)));
  changes.by_user[sample.user] = std::make_shared<const RuntimeHistory>(std::move(history));

  auto site = changes.site.value_or(histories.site.value_or(SiteRuntimeHistory{}));
  const auto age = std::max(sample.ended - site.last_end, Seconds{0});
  site.run.add(work, seconds_in(run), std::exp(-seconds_in(age) / seconds_in(std::chrono::days{30})));
  site.last_end += age;
  count_in_bins(sample.past, site.bins);
  changes.site = std::move(site);
}

}  // namespace lanai
