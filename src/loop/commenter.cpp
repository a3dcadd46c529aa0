#include "loop/commenter.hpp"

#include "base/prefetch.hpp"
#include "base/text.hpp"
#include "explain/brief.hpp"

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

void Commenter::review(std::shared_ptr<const View> view) {
  view_ = std::move(view);
  unreviewed_ = view_->cluster().jobs().size();
  std::erase_if(refused_, [&](const auto& entry) { return !view_->cluster().find_job(entry.first); });
}

void Commenter::give_way(SteadyTime now) { not_before_ = std::max(not_before_, now) + launch_time; }

std::optional<CommentOnJob> Commenter::next(SteadyTime now) {
  while (unreviewed_ > 0 && now >= not_before_) {
    const auto index = --unreviewed_;
    const auto& job = view_->cluster().jobs()[index];
    if (index >= prefetch_distance) prefetch(*view_->cluster().jobs()[index - prefetch_distance]);
    const bool is_usual = is<NoRoom>(view_->decision(index).verdict) && !view_->decision(index).record;
    if (is_usual && !usual_.empty() && job->comment == usual_) continue;
    if (!takes_comments(*job) || is<Starts, StartSent>(view_->decision(index).verdict)) continue;
    auto text = printable(brief(*view_, index).substr(0, max_length));
    if (!text.empty()) text.insert(0, comment_signature);
    if (is_usual) usual_ = text;
    const auto refusal = refused_.find(job->id);
    if (text == job->comment || (refusal != refused_.end() && refusal->second == text)) continue;
    not_before_ = now + gap;
    return CommentOnJob{job, std::move(text)};
  }
  return std::nullopt;
}

}  // namespace lanai
