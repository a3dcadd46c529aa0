#include "offline/whatif/tuning.hpp"

#include <atomic>
#include <future>
#include <map>
#include <mutex>

#include "base/error.hpp"
#include "base/text.hpp"
#include "config/listing.hpp"
#include "config/loader.hpp"
#include "offline/whatif/delivered_service.hpp"

namespace lanai::advise {
namespace {

using simulate::Figures;

constexpr std::size_t min_jobs = 100;
// Breaking ties differently moves the mean slowdown by a few percent, so a step of the search must lower it by this
// fraction.
constexpr double min_step_gain = 0.03;
// A proposal must lower the later jobs' mean slowdown by this fraction.
constexpr double min_final_gain = 0.05;
// The longest wait may grow by at most this factor.
constexpr double max_longest_wait_ratio = 1.5;

// Values by parameter name.
using Choices = std::map<std::string, std::string>;

// One dimension of the search. Its choices are replayed in parallel, each with the best values so far of the other
// dimensions.
struct TunableParameter {
  std::string_view name;
  std::vector<Choices> choices;
};

// The results of one replay.
struct Trial {
  simulate::Statistics statistics;
  DeliveredService service;

  [[nodiscard]] double slowdown() const { return statistics.overall.mean_bounded_slowdown; }
};

// The weights to try are 0, 10, 100 and 1000 times QUEUETIMEWEIGHT. The last is left out if credentials or fairshare
// have weight, so that it does not swamp them.
std::vector<TunableParameter> parameters_for(const Config& config, const Figures& present) {
  const auto queue_time_weight = std::clamp<std::int64_t>(config.priority[Factor::queue_time].weight, 1, 1'000'000);
  const auto weights = [&](const std::string& name) {
    std::vector<Choices> choices;
    for (const std::int64_t times : {0, 10, 100, 1000}) {
      if (times <= 100 || !weighs_credentials(config))
        choices.push_back({{name, std::to_string(times * queue_time_weight)}});
    }
    return choices;
  };
  const auto values = [](const std::string& name, std::string_view words) {
    std::vector<Choices> choices;
    for (const auto word : split(words)) choices.push_back({{name, std::string{word}}});
    return choices;
  };
  std::vector<Choices> policies{{{"BACKFILLPOLICY", "FIRSTFIT"}}};
  for (const auto* metric : {"PROCS", "SECONDS", "PROCSECONDS"})
    policies.push_back({{"BACKFILLPOLICY", "BESTFIT"}, {"BACKFILLMETRIC", metric}});
  policies.push_back({{"BACKFILLPOLICY", "GREEDY"}, {"BACKFILLMETRIC", "PROCS"}, {"BACKFILLMAXSCHEDULES", "100"}});
  const Choices adaptive{{"BACKFILLPOLICY", "ADAPTIVE"}, *weights("ADAPTIVEWEIGHT").back().begin()};
  policies.push_back(adaptive);
  const auto half_the_longest = std::max(present.max_wait / 2, Seconds{1});
  policies.emplace_back(adaptive).emplace("ADAPTIVEMAXWAIT", format_duration(half_the_longest));
  auto processor_weights = weights("PROCWEIGHT");
  processor_weights.resize(2);
  std::vector<TunableParameter> parameters{
      {"backfill policies", std::move(policies)},
      {"backfill depths", values("BACKFILLDEPTH", "0 20")},
      {"reservation depths", values("RESERVATIONDEPTH", "1 2 4 16")},
      {"weights of the expansion factor", weights("XFACTORWEIGHT")},
      {"weights of predictions", weights("ADAPTIVEWEIGHT")},
      {"weights of processors", std::move(processor_weights)},
      {"weights of waiting",
       values("QUEUETIMEWEIGHT", fmt::format("0 {} {}", queue_time_weight, 4 * queue_time_weight))}};
  // Preemptive backfill is a decision of site policy, so no other backfill policy is tried in its place.
  if (config.backfill.policy.value == BackfillPolicy::preempt) parameters.erase(parameters.begin());
  return parameters;
}

Config with_choices(Config config, const Choices& choices) {
  for (const auto& [name, value] : choices) config = change_config(config, fmt::format("{} {}", name, value)).config;
  return config;
}

// Drops the choices that make no difference to the effective configuration.
Choices without_redundant(Choices choices, const Config& config) {
  const auto in_force = [&](const Choices& some) {
    Named<std::string> all;
    for (const auto& each : list_settings(with_choices(config, some))) all.emplace_back(each.name, each.value);
    return all;
  };
  const auto whole = in_force(choices);
  for (const auto& [name, value] : Choices{choices}) {
    auto fewer = choices;
    fewer.erase(name);
    if (in_force(fewer) == whole) choices = std::move(fewer);
  }
  return choices;
}

// Says why `proposed` should not replace `present`; empty if it should. `gain` is the fraction by which the slowdown
// must fall.
std::string objection_to(const Trial& present_trial, const Trial& proposed_trial, double gain) {
  const auto& present = present_trial.statistics.overall;
  const auto& proposed = proposed_trial.statistics.overall;
  if (proposed.jobs < present.jobs) return "fewer jobs would have run";
  if (proposed.mean_bounded_slowdown > (1 - gain) * present.mean_bounded_slowdown)
    return fmt::format("the slowdown would not have been {:.0f}% less", 100 * gain);
  if (proposed.max_wait > max_longest_wait_ratio * present.max_wait)
    return fmt::format("the longest wait would have been over {} times as long", max_longest_wait_ratio);
  return exceeded_tolerance(present_trial.service, proposed_trial.service);
}

class Tuner {
 public:
  Tuner(const Config& config, const simulate::ReplayCluster& cluster, unsigned threads, const TuningProgress& progress)
      : config_{config}, cluster_{cluster}, threads_{threads}, progress_{progress} {}

  // Replays the trace once for each set of choices. The statistics cover the jobs submitted at or after `from`, and are
  // zero if none of those ran.
  std::vector<Trial> replay_all(const std::vector<Choices>& all, const simulate::Trace& trace, Instant from,
                                std::string_view what) {
    std::vector<Trial> results(all.size());
    std::atomic<std::size_t> next = 0;
    std::size_t done = 0;
    progress_(what, done, all.size());
    const auto work = [&] {
      for (auto place = next++; place < all.size(); place = next++) {
        auto outcomes =
            simulate::replay(trace, cluster_, with_choices(config_, all[place]), Arrivals::as_recorded).outcomes;
        std::erase_if(outcomes, [&](const simulate::JobOutcome& outcome) { return outcome.submitted < from; });
        if (!outcomes.empty())
          results[place] = {simulate::summarise(outcomes, cluster_.procs()), {outcomes, config_, cluster_}};
        const std::scoped_lock lock{mutex_};
        progress_(what, ++done, all.size());
      }
    };
    std::vector<std::future<void>> workers(std::min<std::size_t>(threads_, all.size()));
    for (auto& worker : workers) worker = std::async(std::launch::async, work);
    for (auto& worker : workers) worker.get();
    return results;
  }

  // Coordinate descent: optimises one parameter at a time, for two rounds at most, and stops early if a round changes
  // nothing.
  Choices fit(const simulate::Trace& trace) {
    Choices best;
    known_[best] = replay_all({best}, trace, {}, "Replaying it as it is").front();
    const auto present = known_[best].statistics.overall;
    for (int round = 0; round < 2; ++round) {
      const auto before = best;
      for (const auto& parameter : parameters_for(config_, present)) best = optimise(parameter, best, trace);
      if (best == before) break;
    }
    return best;
  }

  [[nodiscard]] std::size_t tried() const { return known_.size(); }

 private:
  Choices optimise(const TunableParameter& parameter, const Choices& so_far, const simulate::Trace& trace) {
    std::vector<Choices> candidates{so_far};
    for (auto choices : parameter.choices) {
      choices.insert(so_far.begin(), so_far.end());
      candidates.push_back(without_redundant(std::move(choices), config_));
    }
    std::vector<Choices> untried;
    std::ranges::copy_if(candidates, std::back_inserter(untried),
                         [&](const Choices& each) { return known_.try_emplace(each).second; });
    const auto results = replay_all(untried, trace, {}, fmt::format("Trying {}", parameter.name));
    for (std::size_t place = 0; place < untried.size(); ++place) known_[untried[place]] = results[place];
    auto best = so_far;
    for (const auto& each : candidates) {
      const auto slowdown = known_[each].slowdown();
      if (slowdown < known_[best].slowdown() && slowdown <= (1 - min_step_gain) * known_[so_far].slowdown() &&
          objection_to(known_[{}], known_[each], min_step_gain).empty())
        best = each;
    }
    return best;
  }

  const Config& config_;
  const simulate::ReplayCluster& cluster_;
  unsigned threads_;
  const TuningProgress& progress_;
  std::mutex mutex_;
  std::map<Choices, Trial> known_;
};

}  // namespace

// The later jobs are judged in a replay of the whole log, so that they meet the backlog that the earlier jobs leave.
Tuning tune(const Config& config, const simulate::Trace& trace, const simulate::ReplayCluster& cluster,
            unsigned threads, const TuningProgress& progress) {
  if (trace.jobs.size() < min_jobs)
    throw Error{"{} has {}; tuning takes at least {}", trace.name, counted(std::ssize(trace.jobs), "job"), min_jobs};
  Tuning tuning{.split = trace.jobs[trace.jobs.size() * 2 / 3].submitted};
  auto earlier = trace;
  std::erase_if(earlier.jobs, [&](const simulate::TraceJob& job) { return job.submitted >= tuning.split; });
  tuning.fitted_jobs = earlier.jobs.size();
  if (earlier.jobs.empty())
    throw Error{"two thirds of the jobs of {} were submitted at once, so it has no earlier part", trace.name};
  Tuner tuner{config, cluster, threads, progress};
  const auto best = tuner.fit(earlier);
  tuning.tried = tuner.tried();
  tuning.best = {best.begin(), best.end()};
  const auto results = tuner.replay_all(best.empty() ? std::vector{best} : std::vector{Choices{}, best}, trace,
                                        tuning.split, "Judging by the later jobs");
  tuning.present = results.front().statistics;
  tuning.proposed = results.back().statistics;
  if (tuning.present.overall.jobs == 0)
    throw Error{"none of the later jobs of {} could be replayed; lanai simulate says why", trace.name};
  tuning.objection = best.empty() ? "nothing did better on the earlier jobs within the tolerances"
                                  : objection_to(results.front(), results.back(), min_final_gain);
  return tuning;
}

}  // namespace lanai::advise
