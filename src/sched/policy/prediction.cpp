#include "sched/policy/prediction.hpp"

#include <cmath>
#include <span>

#include "base/text.hpp"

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

Seconds within_walltime(double logarithm, const Traits& traits) {
  return std::min(Seconds{std::llround(std::exp(std::min(logarithm, log_of(forever))))}, traits.walltime);
}

// See suggested_run(). A run that is unlike the job does little to reduce the weight of older runs.
double mean_logarithm(const RuntimeHistory* runtime_history, const Traits& traits) {
  double weights = prior_weight;
  double sum = weights * std::log(std::max(prior_part * seconds_of(traits.walltime), shortest_run));
  double freshness = 1;
  for (const auto& [other, run] :
       runtime_history != nullptr ? std::span{runtime_history->runs} : std::span<const PastRun>{}) {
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
Traits traits_of(const Job& job) {
  std::uint32_t hash = 2'166'136'261U;
  for (const char character : job.name) {
    if (!is_digit(character)) hash = (hash ^ static_cast<unsigned char>(character)) * 16'777'619U;
  }
  return {job.walltime.value_or(unlimited_walltime), job.procs(), hash};
}

Seconds suggested_run(const RuntimeHistory* runtime_history, const Traits& traits) {
  return within_walltime(mean_logarithm(runtime_history, traits), traits);
}

Seconds expected_run(const RuntimeHistory* runtime_history, const Traits& traits) {
  const double excess = runtime_history != nullptr ? std::max(runtime_history->surprise.mean - usual_surprise, 0.0) : 0;
  return within_walltime(mean_logarithm(runtime_history, traits) + (surprise_gain * excess), traits);
}

void learn(const RuntimeSample& runtime_sample, const RuntimeHistories& runtime_histories, RuntimeHistories& changes) {
  const auto& [traits, run] = runtime_sample.past;
  const double work = static_cast<double>(std::max<Amount>(traits.procs, 1)) * std::max(seconds_of(run), 1.0);
  const auto& before =
      changes.of(runtime_sample.user) ? changes.of(runtime_sample.user) : runtime_histories.of(runtime_sample.user);
  auto runtime_history = before ? *before : RuntimeHistory{};
  runtime_history.runs.insert(runtime_history.runs.begin(), runtime_sample.past);
  runtime_history.runs.resize(std::min(runtime_history.runs.size(), runs_kept));
  // Old samples decay in proportion to the new run's work, by about a tenth at most, so that many tiny jobs cannot
  // erase a large underestimate.
  runtime_history.surprise.add(work, log_of(run) - log_of(runtime_sample.suggested),
                               std::exp(-std::min(work / (runtime_history.surprise.work + 1), 0.1)));
  changes.by_user[runtime_sample.user] = std::make_shared<const RuntimeHistory>(std::move(runtime_history));

  auto site = changes.site.value_or(runtime_histories.site.value_or(SiteRuntimeHistory{}));
  const auto age = std::max(runtime_sample.ended - site.last_end, Seconds{0});
  site.run.add(work, seconds_of(run), std::exp(-seconds_of(age) / seconds_of(std::chrono::days{30})));
  site.last_end += age;
  changes.site = site;
}

// Even in strict priority order a job waits for the long runs in progress and for the queue, so the bound allows for
// both.
Seconds wait_bound(const BackfillConfig& config, const RuntimeHistories& runtime_histories, double backlog) {
  if (config.wait_bound.value) return *config.wait_bound.value;
  const double least = 3 * std::max(runtime_histories.site.value_or(SiteRuntimeHistory{}).run.mean, 3600.0);
  return Seconds{std::llround(least + std::min(backlog / 2, 1.5 * least))};
}

double brevity(Seconds expected, Amount procs, Seconds credit, Seconds bound) {
  constexpr double of_one_second = 33;  // makes the factor about 0 for 100 days on a million processors
  const double patience = std::clamp(1 - (seconds_of(credit) / seconds_of(bound)), 1e-6, 1.0);
  const double size = std::max(seconds_of(expected), 1.0) * std::sqrt(static_cast<double>(std::max<Amount>(procs, 1)));
  return std::max(of_one_second - std::log2(size * patience), 0.0);
}

}  // namespace lanai
