#include "daemon/loop/commenter.hpp"

#include "unit/daemon/loop/loop_parts.hpp"

namespace lanai::test {
namespace {

// Jobs that are too wide for the one node, and so wait.
struct CommentParts : LoopParts {
  explicit CommentParts(int jobs) {
    while (job_count < jobs) submit("nodes=2:ppn=4");
    restart();
  }
  void restart() { commenter.restart(look(), {}, {Capability::comment}); }
  // Runs the reviews that the Commenter wants, and returns the jobs that it then comments on.
  std::vector<std::string> commented_jobs() {
    std::vector<std::string> ids;
    for (; commenter.due() != SteadyTime::max(); ++elapsed) {
      if (const auto review = commenter.next_review()) commenter.complete(find_comment_updates(*review));
      if (const auto call = commenter.next(now().steady)) ids.push_back(std::get<CommentOnJob>(*call).job->id);
    }
    return ids;
  }

  Commenter commenter;
};

TEST(Commenter, WordsNoCommentItselfAndAsksForOneReviewAtATime) {
  CommentParts parts{1};
  EXPECT_FALSE(parts.commenter.next(parts.now().steady));
  const auto review = parts.commenter.next_review().value();
  EXPECT_FALSE(parts.commenter.next_review());
  parts.commenter.complete(find_comment_updates(review));
  EXPECT_TRUE(parts.commenter.next(parts.now().steady));
}

TEST(Commenter, GoesThroughALongQueueInBatchesFromTheNewestJob) {
  CommentParts parts{50};
  const auto ids = parts.commented_jobs();
  ASSERT_EQ(ids.size(), 50);
  EXPECT_EQ(ids.front(), "50");
  EXPECT_EQ(ids.back(), "1");
}

TEST(Commenter, SendsWhatIsStillTrueOfAnOutdatedBatchAndNothingTwice) {
  CommentParts parts{3};
  const auto outdated = find_comment_updates(parts.commenter.next_review().value());
  parts.server.act(*parts.job("2"), JobAction::cancel, "");
  parts.submit("nodes=2:ppn=4");
  parts.restart();
  parts.commenter.complete(outdated);
  EXPECT_THAT(parts.commented_jobs(), ElementsAre("3", "1", "4"));
}

TEST(Commenter, ReviewsASettledJobAgainOnceItsVerdictChanges) {
  Rig rig{"USERCFG[alice] MAXJOB=1\nRESERVATIONDEPTH 0", 1};
  const auto first = rig.submit("nodes=1,walltime=600");
  const auto waiting = rig.submit("nodes=1:ppn=4,walltime=600");
  rig.submit("nodes=1,walltime=6000", "euser=bob Job_Owner=bob@head");
  rig.run(5min);
  EXPECT_THAT(rig.job(waiting).comment, HasSubstr("over the limit of 1 job"));
  const auto comments = rig.count<CommentOnJob>();
  rig.run(4min);
  EXPECT_EQ(rig.count<CommentOnJob>(), comments);
  rig.run(5min);
  EXPECT_THAT(rig.job(waiting).comment, AllOf(HasSubstr("Lanai"), Not(HasSubstr("MAXJOB")))) << first;
}

TEST(Commenter, CorrectsAnOutdatedCommentThatItHasSent) {
  CommentParts parts{1};
  auto outdated = find_comment_updates(parts.commenter.next_review().value());
  std::get<CommentOnJob>(outdated.updates.at(0).call).text += " until a time that has since moved";
  parts.restart();
  parts.commenter.complete(outdated);
  EXPECT_THAT(parts.commented_jobs(), ElementsAre("1", "1"));
}

}  // namespace
}  // namespace lanai::test
