#include "daemon/loop/commenter.hpp"

#include <algorithm>
#include <utility>

#include "base/text.hpp"
#include "explain/wording/pending_reason.hpp"
#include "sched/policy/soft_walltime.hpp"

namespace lanai {
namespace {

constexpr std::chrono::milliseconds time_between_comments{100};
constexpr std::chrono::milliseconds pause_per_start{20};
constexpr std::size_t longest_comment = 400;
constexpr std::size_t updates_per_batch = 20;

bool may_replace_comment(const Job& job) {
  const bool has_no_use_for_one = job.state == JobState::array_parent || job.state == JobState::staging ||
                                  job.state == JobState::launching || job.state > JobState::suspended;
  return !has_no_use_for_one && (job.comment.empty() || job.comment.starts_with(comment_signature));
}

// Whether the job's JobTerms and verdict alone decide all its updates. That is so for most jobs: those that simply run,
// lack free nodes or are over a limit.
bool can_settle(const View& view, JobIndex index) {
  const auto& job = view.job(index);
  const auto& verdict = view.decision(index).verdict;
  if (view.intervention(index) != nullptr) return false;
  if (is<NoFreeResources>(verdict)) return job.request.constraints->generic.empty() && !job.request.needs_reservation;
  return is<OverLimit>(verdict) || (is<NotWaiting>(verdict) && !job.soft_walltime);
}

// For the verdicts of can_settle(). A comment does not say how much of a limit is used.
bool has_same_wording(const Verdict& one, const Verdict& other) {
  if (one.index() != other.index()) return false;
  const auto* first = std::get_if<OverLimit>(&one);
  const auto* second = std::get_if<OverLimit>(&other);
  return first == nullptr || (first->limit_key == second->limit_key && first->level == second->level &&
                              first->limit == second->limit && first->origin == second->origin);
}

SettledJobs still_settled(const SettledJobs& earlier, const std::shared_ptr<const View>& view) {
  if (earlier.view == view) return earlier;
  const auto& decisions = view->plan().decisions;
  SettledJobs settled{view, std::vector<bool>(decisions.size())};
  if (!earlier.view) return settled;
  const auto& before = earlier.view->plan().decisions;
  const auto changes = view->cluster().changes_since(earlier.view->cluster());
  for (const auto& same : changes->kept) {
    for (auto then = same.earlier, index = same.present; index < same.present + same.count; ++then, ++index) {
      settled.jobs[index] = earlier.jobs[then] && decisions.shares_terms(index, before, then) &&
                            has_same_wording(decisions[index].verdict, before[then].verdict);
    }
  }
  for (const auto& [index, intervention] : view->plan().interventions) settled.jobs[index] = false;
  return settled;
}

std::optional<CommentOnJob> comment_for(const CommentReview& review, JobIndex index) {
  const auto& job = review.view->cluster().jobs()[index];
  if (!may_replace_comment(*job)) return std::nullopt;
  auto text = printable(pending_reason(*review.view, index).substr(0, longest_comment));
  if (!text.empty()) text.insert(0, comment_signature);
  const auto refused = review.refused.find(job->id);
  if (text == job->comment || (refused != review.refused.end() && refused->second.comment == text)) return std::nullopt;
  return CommentOnJob{job, std::move(text)};
}

// By array: when the first of its running jobs is due to end.
using FirstEnds = std::unordered_map<std::string, Instant>;

FirstEnds first_ends_of_arrays(const View& view) {
  FirstEnds ends;
  for (JobIndex index = 0; index < view.cluster().jobs().size(); ++index) {
    const auto& job = view.job(index);
    const auto array = holds_procs(job.state) && job.started ? array_id_of(job.id) : "";
    if (array.empty()) continue;
    const auto end = job.started.value_or(Instant{}) + view.decision(index).walltime;
    auto& first = ends.try_emplace(array, end).first->second;
    first = std::min(first, end);
  }
  return ends;
}

// A job that only its array's limit on running jobs holds is expected to start when the first of those ends.
std::optional<Instant> expected_start(const View& view, JobIndex index, std::optional<FirstEnds>& first_ends) {
  if (const auto* reserved = std::get_if<Reserved>(&view.decision(index).verdict)) return reserved->start;
  const auto& job = view.job(index);
  if (job.manager_holds != ManagerHolds{.array_slot = true} || !job.walltime) return std::nullopt;
  if (!first_ends) first_ends = first_ends_of_arrays(view);
  const auto found = first_ends->find(array_id_of(job.id));
  return found != first_ends->end() ? std::optional{found->second} : std::nullopt;
}

// An estimate that is within a minute is left alone, because a reservation behind an overdue job moves with every pass.
std::optional<EstimateStart> estimate_for(const CommentReview& review, JobIndex index,
                                          std::optional<FirstEnds>& first_ends) {
  const auto& job = review.view->cluster().jobs()[index];
  const auto start = expected_start(*review.view, index, first_ends);
  const auto error = start.value_or(Instant{}) - job->estimated_start.value_or(Instant{});
  if (!is_waiting(job->state) || std::chrono::abs(error) < std::chrono::minutes{1}) return std::nullopt;
  const auto refused = review.refused.find(job->id);
  if (refused != review.refused.end() && refused->second.estimates) return std::nullopt;
  return EstimateStart{job, start};
}

std::optional<ExtendSoftWalltime> extension_for(const CommentReview& review, JobIndex index) {
  const auto& view = *review.view;
  const auto& job = view.cluster().jobs()[index];
  if (!job->soft_walltime || job->state != JobState::running) return std::nullopt;
  const auto length =
      planned_length(*job, view.decision(index).walltime, time_run(*job, &view.record(index), view.plan().now));
  const auto refused = review.refused.find(job->id);
  if (length == job->estimated_soft_walltime.value_or(*job->soft_walltime) ||
      (refused != review.refused.end() && refused->second.estimates))
    return std::nullopt;
  return ExtendSoftWalltime{job, length};
}

std::optional<SetAccrual> accrual_for(const CommentReview& review, JobIndex index) {
  const auto accrues = review.view->plan().ranks[index].accrues;
  const auto& job = review.view->cluster().jobs()[index];
  if (!accrues || job->credentials.manager != review.manager || !job->takes_comments ||
      job->ranking->accrue_type == (*accrues ? AccrueType::eligible : AccrueType::ineligible))
    return std::nullopt;
  const auto refused = review.refused.find(job->id);
  if (refused != review.refused.end() && refused->second.accrual == accrues) return std::nullopt;
  return SetAccrual{job, *accrues};
}

bool is_same_update(const CommentUpdate& one, const CommentUpdate& other) {
  if (one.job != other.job || one.call.index() != other.call.index()) return false;
  if (const auto* comment = std::get_if<CommentOnJob>(&one.call))
    return comment->text == std::get<CommentOnJob>(other.call).text;
  if (const auto* extension = std::get_if<ExtendSoftWalltime>(&one.call))
    return extension->length == std::get<ExtendSoftWalltime>(other.call).length;
  if (const auto* accrual = std::get_if<SetAccrual>(&one.call))
    return accrual->accrues == std::get<SetAccrual>(other.call).accrues;
  return std::get<EstimateStart>(one.call).start == std::get<EstimateStart>(other.call).start;
}

void review_job(const CommentReview& review, JobIndex index, std::optional<FirstEnds>& first_ends,
                std::vector<CommentUpdate>& updates) {
  const auto& job = review.view->job(index);
  if (job.credentials.manager != review.manager || !job.takes_comments ||
      is<Starts, StartSent>(review.view->decision(index).verdict))
    return;
  if (review.capabilities.has(Capability::comment)) {
    if (auto comment = comment_for(review, index)) updates.push_back({index, std::move(*comment)});
  }
  if (review.capabilities.has(Capability::estimate)) {
    if (auto estimate = estimate_for(review, index, first_ends)) updates.push_back({index, std::move(*estimate)});
    if (auto extension = extension_for(review, index)) updates.push_back({index, std::move(*extension)});
  }
}

}  // namespace

CommentBatch find_comment_updates(const CommentReview& review) {
  const auto& view = *review.view;
  CommentBatch batch{.view = review.view,
                     .unreviewed = review.unreviewed,
                     .unreviewed_accruals = review.unreviewed_accruals,
                     .settled = still_settled(review.settled, review.view),
                     .capabilities = review.capabilities};
  while (batch.unreviewed_accruals > 0 && batch.updates.size() < updates_per_batch) {
    const auto index = --batch.unreviewed_accruals;
    if (auto accrual = accrual_for(review, index)) batch.updates.push_back({index, std::move(*accrual)});
  }
  std::optional<FirstEnds> first_ends;
  while (batch.unreviewed > 0 && batch.updates.size() < updates_per_batch) {
    const auto index = --batch.unreviewed;
    if (batch.settled.jobs[index]) continue;
    const auto found_before = batch.updates.size();
    review_job(review, index, first_ends, batch.updates);
    batch.settled.jobs[index] = batch.updates.size() == found_before && can_settle(view, index);
  }
  return batch;
}

void Commenter::restart(std::shared_ptr<const View> view, Name manager, Capabilities capabilities) {
  const bool can_update = capabilities.has(Capability::comment) || capabilities.has(Capability::estimate) ||
                          capabilities.has(Capability::accrue);
  std::erase_if(review_.refused, [&](const auto& entry) { return !view->cluster().find_job(entry.first); });
  review_.unreviewed = can_update ? view->cluster().jobs().size() : 0;
  review_.unreviewed_accruals = capabilities.has(Capability::accrue) ? view->plan().ranks.size() : 0;
  if (capabilities != review_.capabilities || !can_update) review_.settled = {};
  review_.view = std::move(view);
  review_.manager = manager;
  review_.capabilities = capabilities;
  unsent_.clear();
  kept_.clear();
}

std::optional<CommentReview> Commenter::next_review() {
  if (!wants_review()) return std::nullopt;
  is_reviewing_ = true;
  return review_;
}

void Commenter::complete(CommentBatch batch) {
  is_reviewing_ = false;
  if (!review_.view) return;
  if (batch.capabilities == review_.capabilities) review_.settled = std::move(batch.settled);
  if (batch.view != review_.view) {
    keep_if_still_true(std::move(batch));
    return;
  }
  review_.unreviewed = batch.unreviewed;
  review_.unreviewed_accruals = batch.unreviewed_accruals;
  for (auto& update : batch.updates) {
    if (std::ranges::none_of(kept_, [&](const CommentUpdate& kept) { return is_same_update(kept, update); }))
      unsent_.push_back(std::move(update.call));
  }
}

// Passes can follow each other faster than a long queue is reviewed. If every batch from an earlier View were dropped,
// no comment would then be sent at all. So an update is kept if its job is unchanged and has the same kind of verdict.
// The review of the present View then corrects any detail that has changed.
void Commenter::keep_if_still_true(CommentBatch outdated) {
  const auto& present = *review_.view;
  for (auto& [earlier_index, call] : outdated.updates) {
    const auto& job = outdated.view->job(earlier_index);
    const auto index = present.cluster().find_job(job.id);
    if (!index || present.job(*index) != job ||
        present.decision(*index).verdict.index() != outdated.view->decision(earlier_index).verdict.index())
      continue;
    kept_.push_back({*index, call});
    unsent_.push_back(std::move(call));
  }
}

std::optional<RmCall> Commenter::next(SteadyTime now) {
  if (unsent_.empty() || now < not_before_) return std::nullopt;
  not_before_ = now + time_between_comments;
  auto call = std::move(unsent_.front());
  unsent_.pop_front();
  return call;
}

void Commenter::yield_to_start(SteadyTime now) { not_before_ = std::max(not_before_, now) + pause_per_start; }

SteadyTime Commenter::due() const {
  if (wants_review()) return {};
  return unsent_.empty() ? SteadyTime::max() : not_before_;
}

}  // namespace lanai
