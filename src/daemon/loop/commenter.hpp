// Keeps each waiting job's comment in the resource manager saying why the job waits, and keeps its estimated start time
// and its accrual of eligible time current. The Commenter, on the loop's thread, only paces the calls, at ten a second.
// The comments are worded by find_comment_updates() on another thread, a batch at a time.
#pragma once

#include <deque>
#include <memory>
#include <optional>
#include <string>
#include <unordered_map>

#include "daemon/loop/rm_call.hpp"
#include "explain/view.hpp"

namespace lanai {

// What the resource manager has refused for one job, and so is not sent again.
struct RefusedUpdates {
  std::optional<std::string> comment;
  bool estimates = false;  // an estimate was refused, so the job is sent no other
  std::optional<bool> accrual;
};

// The jobs that a review has found to need no update, for as long as their JobTerms and verdicts stay the same.
struct SettledJobs {
  std::shared_ptr<const View> view;  // null before the first review
  std::vector<bool> jobs;            // by index in that View
};

// A request to compare jobs' comments and estimates with what a View (the record of one pass) says of them.
struct CommentReview {
  std::shared_ptr<const View> view;
  Name manager;  // the tag of the resource manager whose jobs are reviewed
  Capabilities capabilities;
  JobIndex unreviewed = 0;           // the jobs below this index are reviewed, from the newest to the oldest
  JobIndex unreviewed_accruals = 0;  // likewise for accruals, which go first, as they bear on the order of jobs
  std::unordered_map<std::string, RefusedUpdates> refused;  // by full job id
  SettledJobs settled;                                      // in this View or an earlier one
};

struct CommentUpdate {
  JobIndex job;  // in the reviewed View
  RmCall call;   // a CommentOnJob, an EstimateStart, an ExtendSoftWalltime or a SetAccrual
};

struct CommentBatch {
  std::shared_ptr<const View> view;
  std::vector<CommentUpdate> updates;
  JobIndex unreviewed = 0;  // where the next review of the same View goes on
  JobIndex unreviewed_accruals = 0;
  SettledJobs settled;        // in `view`
  Capabilities capabilities;  // those of the review
};

// May be called from any thread. It stops once it has found 20 updates. A comment that somebody else wrote is never
// replaced.
CommentBatch find_comment_updates(const CommentReview& review);

class Commenter {
 public:
  // Begins again with a new View, at the newest job, whose owner is the likeliest to be looking.
  void restart(std::shared_ptr<const View> view, Name manager, Capabilities capabilities);

  // Sends nothing more until the next restart().
  void stop() {
    review_ = {};
    unsent_.clear();
    kept_.clear();
  }

  // The review to run now, if any. There is no other until its batch has been given to complete().
  std::optional<CommentReview> next_review();
  void complete(CommentBatch batch);

  // The update to send now, if any.
  std::optional<RmCall> next(SteadyTime now);
  void note_refusal(const CommentOnJob& comment) { review_.refused[comment.job->id].comment = comment.text; }
  void note_refusal(const EstimateStart& estimate) { review_.refused[estimate.job->id].estimates = true; }
  void note_refusal(const ExtendSoftWalltime& extend) { review_.refused[extend.job->id].estimates = true; }
  void note_refusal(const SetAccrual& accrual) { review_.refused[accrual.job->id].accrual = accrual.accrues; }
  // A start keeps the server and a node busy for a while after it is answered, so each start delays the next comment by
  // 20 ms.
  void yield_to_start(SteadyTime now);

  // When next() or next_review() will have something.
  [[nodiscard]] SteadyTime due() const;

 private:
  [[nodiscard]] bool wants_review() const { return !is_reviewing_ && unsent_.empty() && review_.unreviewed > 0; }
  void keep_if_still_true(CommentBatch outdated);

  CommentReview review_;
  bool is_reviewing_ = false;
  std::deque<RmCall> unsent_;
  std::vector<CommentUpdate> kept_;  // from a batch of an earlier View, with the jobs' indexes in the present View
  SteadyTime not_before_;
};

}  // namespace lanai
