// RunPredictor: tells the PassCache which jobs need a new prediction of their run time, and makes it. A prediction
// holds until the evidence on the job's user changes.
#pragma once

#include <cstdint>
#include <unordered_map>
#include <vector>

#include "sched/policy/prediction.hpp"

namespace lanai {

class RunPredictor {
 public:
  // The evidence on one user. Its address never changes.
  class User {
   public:
    // Above 0, and different whenever a prediction for the user may be.
    [[nodiscard]] std::uint64_t revision() const { return revision_; }
    // Call for each running job of the user's, before refresh().
    void note_running(const JobTraits& traits, Seconds run);

   private:
    friend RunPredictor;
    struct Question {
      JobTraits traits;
      Seconds longest{};
      bool is_waiting = false;

      friend bool operator==(const Question&, const Question&) = default;
    };

    std::uint64_t revision_ = 1;
    RuntimeHistoryPtr history_;
    std::vector<PastRun> noted_;    // since the last refresh()
    std::vector<PastRun> running_;  // the jobs that started last
    Question last_question_;        // jobs that are alike usually follow each other, and share one answer
    RunDistributionPtr last_answer_;
  };

  User& user(Name name) { return users_[name]; }
  void refresh(const RuntimeHistories& histories);
  // The running jobs count only for a job that waits. What a running job itself shows is in
  // RunDistribution::rest_after().
  RunDistributionPtr predict(User& user, const JobTraits& traits, Seconds longest, bool is_waiting) const;

 private:
  std::unordered_map<Name, User> users_;
  std::vector<WalltimeBin> site_;
};

}  // namespace lanai
