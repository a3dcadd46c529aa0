#include "sched/policy/prediction.hpp"

#include <cmath>
#include <span>

#include "base/text.hpp"
#include "config/config.hpp"

namespace lanai {
namespace {

constexpr std::size_t runs_kept = 16;
// The weight of a run relative to the next newer one, and the factors for each trait in which it differs from the job.
constexpr double fading = 0.7;
constexpr double other_walltime = 0.1;
constexpr double other_procs = 0.3;
constexpr double other_name = 0.3;
// A third of the walltime counts as a sample with a small weight. For a new user it is the only sample.
constexpr double prior_weight = 0.1;
constexpr double prior_part = 1.0 / 3;
// Shorter runs count as this many seconds.
constexpr double shortest_run = 60;
// Any user's long runs exceed a geometric mean somewhat, so this much of ln(actual / suggested) is not corrected for.
constexpr double usual_surprise = 1.3;
constexpr double surprise_gain = 0.7;

double seconds_of(Seconds time) { return static_cast<double>(time.count()); }
double log_of(Seconds run) { return std::log(std::max(seconds_of(run), shortest_run)); }

Seconds within_walltime(double logarithm, const JobTraits& traits) {
  return std::min(Seconds{std::llround(std::exp(std::min(logarithm, log_of(forever))))}, traits.walltime);
}

// See suggested_run(). A run that is unlike the job does little to reduce the weight of older runs.
double mean_logarithm(const RuntimeHistory* history, const JobTraits& traits) {
  double weights = prior_weight;
  double sum = weights * std::log(std::max(prior_part * seconds_of(traits.walltime), shortest_run));
  double freshness = 1;
  for (const auto& [other, run] : history != nullptr ? std::span{history->runs} : std::span<const PastRun>{}) {
    const double likeness = (other.walltime == traits.walltime ? 1 : other_walltime) *
                            (other.procs == traits.procs ? 1 : other_procs) *
                            (other.name == traits.name ? 1 : other_name);
    weights += freshness * likeness;
    sum += freshness * likeness * log_of(std::min(run, traits.walltime));
    freshness *= 1 - ((1 - fading) * likeness);
  }
  return sum / weights;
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

Seconds suggested_run(const RuntimeHistory* history, const JobTraits& traits) {
  return within_walltime(mean_logarithm(history, traits), traits);
}

Seconds expected_run(const RuntimeHistory* history, const JobTraits& traits) {
  const double excess = history != nullptr ? std::max(history->surprise.mean - usual_surprise, 0.0) : 0;
  return within_walltime(mean_logarithm(history, traits) + (surprise_gain * excess), traits);
}

void learn(const RuntimeSample& sample, const RuntimeHistories& histories, RuntimeHistories& changes) {
  const auto& [traits, run] = sample.past;
  const double work = static_cast<double>(std::max<Amount>(traits.procs, 1)) * std::max(seconds_of(run), 1.0);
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
  site.run.add(work, seconds_of(run), std::exp(-seconds_of(age) / seconds_of(std::chrono::days{30})));
  site.last_end += age;
  changes.site = site;
}

// Even in strict priority order a job waits for the long runs in progress and for the queue, so the bound allows for
// both.
Seconds wait_bound(const BackfillConfig& config, const RuntimeHistories& histories, double backlog) {
  if (config.wait_bound.value) return *config.wait_bound.value;
  const double least = 3 * std::max(histories.site.value_or(SiteRuntimeHistory{}).run.mean, 3600.0);
  return Seconds{std::llround(least + std::min(backlog / 2, 1.5 * least))};
}

double brevity(Seconds expected, Amount procs, Seconds eligible_time, Seconds bound) {
  constexpr double of_one_second = 33;  // makes the factor about 0 for 100 days on a million processors
  const double wait_left = std::clamp(1 - (seconds_of(eligible_time) / seconds_of(bound)), 1e-6, 1.0);
  const double size = std::max(seconds_of(expected), 1.0) * std::sqrt(static_cast<double>(std::max<Amount>(procs, 1)));
  return std::max(of_one_second - std::log2(size * wait_left), 0.0);
}

}  // namespace lanai
