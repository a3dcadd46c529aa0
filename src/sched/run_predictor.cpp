#include "sched/run_predictor.hpp"

#include <algorithm>
#include <bit>
#include <tuple>

namespace lanai {
namespace {

constexpr std::size_t running_jobs_used = 2;
// A job that has run for less shows nothing yet.
constexpr Seconds shortest_telling_run{64};

}  // namespace

// The time is rounded down to a power of two, so that predictions seldom change through time alone.
void RunPredictor::User::note_running(const JobTraits& traits, Seconds run) {
  if (run < shortest_telling_run) return;
  const PastRun job{traits, Seconds{std::bit_floor(static_cast<std::uint64_t>(run.count()))}};
  const auto order = [](const PastRun& each) {
    return std::tuple{each.run, each.traits.walltime, each.traits.procs, each.traits.name};
  };
  noted_.insert(std::ranges::upper_bound(noted_, order(job), {}, order), job);
  if (noted_.size() > running_jobs_used) noted_.pop_back();
}

void RunPredictor::refresh(const RuntimeHistories& histories) {
  const auto bins = histories.site ? std::span{histories.site->bins} : std::span<const WalltimeBin>{};
  const bool is_same_site = std::ranges::equal(bins, site_, {}, &WalltimeBin::share, &WalltimeBin::share);
  if (!is_same_site) site_.assign(bins.begin(), bins.end());
  for (auto& [name, user] : users_) {
    const auto& history = histories.of(name);
    if (!is_same_site || history != user.history_ || user.noted_ != user.running_) {
      ++user.revision_;
      user.history_ = history;
      user.running_ = user.noted_;
      user.last_answer_.reset();
    }
    user.noted_.clear();
  }
}

RunDistributionPtr RunPredictor::predict(User& user, const JobTraits& traits, Seconds longest, bool is_waiting) const {
  const User::Question question{traits, longest, is_waiting};
  if (!user.last_answer_ || question != user.last_question_) {
    RunEvidence evidence{user.history_.get(), site_};
    if (is_waiting) evidence.running = user.running_;
    user.last_question_ = question;
    user.last_answer_ = std::make_shared<const RunDistribution>(predict_run(evidence, traits, longest));
  }
  return user.last_answer_;
}

}  // namespace lanai
