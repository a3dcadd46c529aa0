#include "daemon/loop/commenter.hpp"

#include <utility>

#include "base/prefetch.hpp"
#include "base/text.hpp"
#include "explain/wording/pending_reason.hpp"

namespace lanai {
namespace {

constexpr std::chrono::milliseconds gap{100};
constexpr std::chrono::milliseconds launch_time{20};
constexpr std::size_t max_length = 400;

bool takes_comments(const Job& job) {
  const bool in_passage = job.state == JobState::array_parent || job.state == JobState::staging ||
                          job.state == JobState::launching || job.state > JobState::suspended;
  return !in_passage && (job.comment.empty() || job.comment.starts_with(comment_signature));
}

}  // namespace

void Commenter::review(std::shared_ptr<const View> view, Name manager, Capabilities capabilities) {
  view_ = std::move(view);
  manager_ = manager;
  capabilities_ = capabilities;
  estimate_.reset();
  unreviewed_ = capabilities.has(Capability::comment) || capabilities.has(Capability::estimate)
                    ? view_->cluster().jobs().size()
                    : 0;
  std::erase_if(refused_, [&](const auto& entry) { return !view_->cluster().find_job(entry.first); });
}

void Commenter::give_way(SteadyTime now) { not_before_ = std::max(not_before_, now) + launch_time; }

std::optional<RmCall> Commenter::next(SteadyTime now) {
  if (now < not_before_) return std::nullopt;
  std::optional<RmCall> call;
  while (!call && !estimate_ && unreviewed_ > 0) {
    const auto index = --unreviewed_;
    if (index >= prefetch_distance) prefetch(*view_->cluster().jobs()[index - prefetch_distance]);
    const auto& job = view_->job(index);
    if (job.credentials.manager != manager_ || !job.takes_comments ||
        is<Starts, StartSent>(view_->decision(index).verdict))
      continue;
    if (capabilities_.has(Capability::comment)) call = comment_for(index);
    if (capabilities_.has(Capability::estimate)) estimate_ = estimate_for(index);
  }
  if (!call) call = std::exchange(estimate_, std::nullopt);
  if (call) not_before_ = now + gap;
  return call;
}

std::optional<CommentOnJob> Commenter::comment_for(JobIndex index) {
  const auto& job = view_->cluster().jobs()[index];
  const bool is_usual = is<NoRoom>(view_->decision(index).verdict) && !view_->decision(index).record &&
                        job->request.constraints->generic.empty();
  if ((is_usual && !usual_.empty() && job->comment == usual_) || !takes_comments(*job)) return std::nullopt;
  auto text = printable(brief(*view_, index).substr(0, max_length));
  if (!text.empty()) text.insert(0, comment_signature);
  if (is_usual) usual_ = text;
  const auto refusal = refused_.find(job->id);
  if (text == job->comment || (refusal != refused_.end() && refusal->second.text == text)) return std::nullopt;
  return CommentOnJob{job, std::move(text)};
}

// The reservation of a job that waits for an overdue one moves on with every pass.
std::optional<EstimateStart> Commenter::estimate_for(JobIndex index) const {
  const auto& job = view_->cluster().jobs()[index];
  const auto* reserved = std::get_if<Reserved>(&view_->decision(index).verdict);
  const auto start = reserved != nullptr ? std::optional{reserved->start} : std::nullopt;
  const auto error = start.value_or(Instant{}) - job->estimated_start.value_or(Instant{});
  if (!is_waiting(job->state) || std::chrono::abs(error) < std::chrono::minutes{1}) return std::nullopt;
  const auto refusal = refused_.find(job->id);
  if (refusal != refused_.end() && !refusal->second.takes_estimates) return std::nullopt;
  return EstimateStart{job, start};
}

}  // namespace lanai
