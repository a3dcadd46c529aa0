#include "daemon/loop/job_command_queue.hpp"

#include "unit/daemon/loop/loop_parts.hpp"

namespace lanai::test {
namespace {

// One waiting job, which has just been polled.
struct CommandQueueParts : LoopParts {
  CommandQueueParts() : LoopParts{"RMPOLLINTERVAL 600"} {
    submit("nodes=1");
    complete_poll();
    ++elapsed;
  }
  void complete_poll() {
    poller.next(now().steady, {});
    poller.note_poll({}, {}, now().steady);
    poller.note_poll_in_use();
    look();
  }
  void add(const JobCommand::Action& action) {
    commands.add({job("1"), action, {"root"}}, now().steady,
                 [this](JobCommandResult result) { results.push_back(std::move(result)); });
  }

  Poller poller{context, 0};
  JobCommandQueue commands{context, cluster, poller};
  std::vector<JobCommandResult> results;
};

TEST(JobCommandQueue, StartsAJobOnlyAfterAPollThatIsLaterThanTheCommand) {
  CommandQueueParts parts;
  parts.add(ManualStart{});
  EXPECT_FALSE(parts.commands.next(parts.now()));
  parts.poller.timer.request_refresh_with_nodes();
  parts.complete_poll();
  EXPECT_TRUE(std::holds_alternative<StartJob>(parts.commands.next(parts.now()).value()));
  EXPECT_TRUE(parts.stored_record("1").start);
}

TEST(JobCommandQueue, FailsACommandThatCannotBeCarriedOutAndGoesOnToTheNext) {
  CommandQueueParts parts;
  parts.add(JobAction::suspend);
  parts.add(JobAction::cancel);
  EXPECT_EQ(std::get<ActOnJob>(parts.commands.next(parts.now()).value()).intervention.action, JobAction::cancel);
  parts.commands.finish({});
  ASSERT_EQ(parts.results.size(), 2);
  EXPECT_THAT(parts.results[0].error, HasSubstr("state must be running"));
  EXPECT_EQ(parts.results[1].error, "");
}

TEST(JobCommandQueue, DropsACommandThatHasWaitedTooLong) {
  CommandQueueParts parts;
  parts.add(JobAction::cancel);
  parts.elapsed += job_command_lifetime + 1s;
  EXPECT_FALSE(parts.commands.next(parts.now()));
  EXPECT_TRUE(parts.results.at(0).has_expired);
}

}  // namespace
}  // namespace lanai::test
