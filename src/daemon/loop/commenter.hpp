// Keeps each waiting job's comment saying why it waits, and its estimate saying until when, at a rate that the server
// will not feel.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <unordered_map>

#include "daemon/loop/rm_call.hpp"
#include "explain/view.hpp"

namespace lanai {

class Commenter {
 public:
  // Starts again from the manager's newest job, whose owner is the likeliest to be looking.
  void review(std::shared_ptr<const View> view, Name manager, Capabilities capabilities);
  // The next comment or estimate that differs from what the job has. Somebody else's comment is never replaced.
  std::optional<RmCall> next(SteadyTime now);
  // The server would not take it, so it is not offered again until it changes.
  void note_refusal(const CommentOnJob& comment) { refused_[comment.job->id].text = comment.text; }
  void note_refusal(const EstimateStart& estimate) { refused_[estimate.job->id].takes_estimates = false; }
  // To a start, which keeps the server and a node busy for a while after it is answered.
  void give_way(SteadyTime now);

  [[nodiscard]] SteadyTime due() const { return unreviewed_ > 0 || estimate_ ? not_before_ : SteadyTime::max(); }

 private:
  struct Refused {
    std::optional<std::string> text;
    bool takes_estimates = true;
  };

  std::optional<CommentOnJob> comment_for(JobIndex index);
  [[nodiscard]] std::optional<EstimateStart> estimate_for(JobIndex index) const;

  std::shared_ptr<const View> view_;
  Name manager_;
  Capabilities capabilities_;
  JobIndex unreviewed_ = 0;
  std::optional<EstimateStart> estimate_;  // follows the job's comment
  SteadyTime not_before_;
  std::string usual_;  // the comment of a job that only lacks room
  std::unordered_map<std::string, Refused> refused_;
};

}  // namespace lanai
