#include "sched/ranges/range_learner.hpp"

#include <algorithm>
#include <cmath>

namespace lanai {
namespace {

constexpr ForEachBound probability{.median = 0.5, .high = 0.9};
constexpr std::int64_t jobs_to_train = 100;
// A job gets a new range to learn from when its eligible time reaches this, and whenever that has grown fourfold.
constexpr Seconds first_range_until{900};
constexpr int range_spacing = 4;
// A new model takes steps that are 1 + early_gain times as long as these, and half that after `early_jobs`.
constexpr double weight_step = 0.0005;
constexpr double offset_step = 0.001;
constexpr double early_gain = 100.0;
constexpr double early_jobs = 100.0;
constexpr double largest_offset = 2.0;
// These two bound the learner's memory and its share of the scheduler's time.
constexpr std::size_t most_waiting_jobs = 10'000;
constexpr std::size_t jobs_reviewed_per_second = 1000;

ForEachBound regression_of(const WaitModel& model, const WaitFeatures& features) {
  ForEachBound sum;
  for (std::size_t each = 0; each < std::min(features.size(), model.weights.size()); ++each) {
    sum.median += model.weights[each].median * features.at(each);
    sum.high += model.weights[each].high * features.at(each);
  }
  return sum;
}

double gain_of(const WaitModel& model) {
  return 1 + (early_gain * early_jobs / (early_jobs + static_cast<double>(model.learned_jobs)));
}

// One step of gradient descent on the pinball loss, whose minimum is the quantile.
void train_weights(WaitModel& model, const WaitFeatures& features, Seconds wait) {
  model.weights.resize(features.size());
  const auto predicted = regression_of(model, features);
  const double actual = to_log_time(seconds_in(wait));
  const double step = weight_step * gain_of(model);
  for (const auto bound : {&ForEachBound::median, &ForEachBound::high}) {
    const double slope = probability.*bound - (actual <= predicted.*bound ? 1 : 0);
    for (std::size_t each = 0; each < features.size(); ++each)
      model.weights[each].*bound += step * slope * features.at(each);
  }
}

// The learner stops tracking a job that is held, since no range claims to foresee its release.
bool is_still_tracked(const Decision& decision) {
  return has_start_range(decision) || is<Starts, Preempts, OverLimit, OutsidePeriod>(decision.verdict);
}

}  // namespace

bool is_trained(const WaitModel* model) { return model != nullptr && model->learned_jobs >= jobs_to_train; }

StartRange predict_start(const WaitModel& model, const WaitFeatures& features, Seconds eligible_time, Instant now) {
  const auto [median, high] = regression_of(model, features);
  const auto& offset = eligible_time < first_range_until ? model.first_offset : model.later_offset;
  const auto p90 = now + from_log_time(high + offset.high);
  return {std::min(now + from_log_time(median + offset.median), p90), p90};
}

// A WaitModel that is copied when it is first changed.
class RangeLearner::Draft {
 public:
  explicit Draft(const WaitModel* stored) : stored_{stored} {}

  [[nodiscard]] const WaitModel& read() const {
    static const WaitModel blank;
    if (changed_) return *changed_;
    return stored_ != nullptr ? *stored_ : blank;
  }
  WaitModel& edit() {
    if (!changed_) changed_ = std::make_shared<WaitModel>(read());
    return *changed_;
  }
  [[nodiscard]] WaitModelPtr changed() const { return changed_; }

 private:
  const WaitModel* stored_;
  std::shared_ptr<WaitModel> changed_;
};

// An offset rises after each miss and falls after each hit, by steps that balance when the bound holds as often as it
// should. A miss counts as soon as the time has passed, so the ranges widen while a long queue is still building up.
void RangeLearner::judge(NotedRange& noted, Instant now, bool has_started, Draft& model) {
  const auto judge_bound = [&](double ForEachBound::* bound, Instant time, bool& is_judged) {
    if (is_judged || (!has_started && now <= time)) return;
    is_judged = true;
    auto& offsets = noted.is_first ? model.edit().first_offset : model.edit().later_offset;
    const double slope = probability.*bound - (now <= time ? 1 : 0);
    offsets.*bound =
        std::clamp(offsets.*bound + (offset_step * gain_of(model.read()) * slope), -largest_offset, largest_offset);
  };
  judge_bound(&ForEachBound::median, noted.range.p50, noted.p50_is_judged);
  judge_bound(&ForEachBound::high, noted.range.p90, noted.p90_is_judged);
}

void RangeLearner::learn_from_start(const std::string& id, JobIndex job, Instant now, Draft& model,
                                    const OnStart& on_start) {
  const auto found = waiting_.extract(id);
  if (found.empty()) return;
  for (auto& noted : found.mapped().ranges) {
    judge(noted, now, true, model);
    train_weights(model.edit(), noted.features, now - noted.at);
    if (!noted.is_first || !noted.was_shown) continue;
    auto& counts = model.edit().counts;
    ++counts.jobs;
    counts.by_p50 += now <= noted.range.p50 ? 1 : 0;
    counts.by_p90 += now <= noted.range.p90 ? 1 : 0;
    if (on_start) on_start(job, noted.range);
  }
  ++model.edit().learned_jobs;
}

// Judges the ranges whose times have passed, and forgets the jobs that have left. Returns whether a job needs a range.
bool RangeLearner::review_queue(const Snapshot& cluster, const Plan& plan, Draft& model) {
  ++rounds_;
  bool has_new_jobs = false;
  bool needs_later_range = false;
  for (const auto job : plan.queue) {
    const auto& decision = plan.decisions[job];
    if (!is_still_tracked(decision)) continue;
    const auto found = waiting_.find(cluster.job(job).id);
    if (found == waiting_.end()) {
      has_new_jobs = has_new_jobs || has_start_range(decision);
      continue;
    }
    auto& waiting = found->second;
    waiting.seen_in_round = rounds_;
    for (auto& noted : waiting.ranges) judge(noted, plan.now, false, model);
    if (has_start_range(decision) && decision.eligible_time >= waiting.next_range_at) needs_later_range = true;
  }
  std::erase_if(waiting_, [&](const auto& each) { return each.second.seen_in_round != rounds_; });
  return needs_later_range || (has_new_jobs && waiting_.size() < most_waiting_jobs);
}

void RangeLearner::note_ranges(const Snapshot& cluster, const Plan& plan, const WaitModel& model) {
  for_each_waiting_job(cluster, plan, [&](JobIndex job, const WaitFeatures& features) {
    const auto& id = cluster.job(job).id;
    if (waiting_.size() >= most_waiting_jobs && !waiting_.contains(id)) return;
    auto& waiting = waiting_[id];
    const auto waited = plan.decisions[job].eligible_time;
    if (waited < waiting.next_range_at) return;
    waiting.next_range_at = std::max(first_range_until, range_spacing * waited);
    waiting.ranges.push_back({features, plan.now, predict_start(model, features, waited, plan.now),
                              waited < first_range_until, is_trained(&model)});
  });
}

WaitModelPtr RangeLearner::follow(const Snapshot& cluster, const Plan& plan, const OnStart& on_start) {
  Draft model{plan.wait_model.get()};
  for (const auto job : plan.starts) learn_from_start(cluster.job(job).id, job, plan.now, model, on_start);
  if (std::chrono::abs(plan.now - last_round_) >= Seconds{plan.decisions.size() / jobs_reviewed_per_second}) {
    last_round_ = plan.now;
    if (review_queue(cluster, plan, model)) note_ranges(cluster, plan, model.read());
  }
  return model.changed();
}

}  // namespace lanai
