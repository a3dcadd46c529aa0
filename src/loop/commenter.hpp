// Keeps each waiting job's PBS comment saying why it waits, at a rate that the server will not feel.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <unordered_map>

#include "explain/view.hpp"
#include "loop/call.hpp"

namespace lanai {

inline constexpr std::string_view comment_signature = "Lanai: ";

class Commenter {
 public:
  // Starts again from the newest job, whose owner is the likeliest to be looking.
  void review(std::shared_ptr<const View> view);
  // The next comment that differs from what the job has. Somebody else's comment is never replaced.
  std::optional<CommentOnJob> next(SteadyTime now);
  // The server would not take it, so it is not offered again until it changes.
  void note_refusal(const CommentOnJob& comment) { refused_[comment.job->id] = comment.text; }
  // To a start, which keeps the server and a node busy for a while after it is answered.
  void give_way(SteadyTime now);

  [[nodiscard]] SteadyTime due() const { return unreviewed_ > 0 ? not_before_ : SteadyTime::max(); }

 private:
  std::shared_ptr<const View> view_;
  JobIndex unreviewed_ = 0;
  SteadyTime not_before_;
  std::string usual_;  // the comment of a job that only lacks room
  std::unordered_map<std::string, std::string> refused_;
};

}  // namespace lanai
