// Tests checkjob's explanations, jobs' pending reasons and the reports on jobs.
#include "explain/reports/reporter.hpp"
#include "explain/wording/pending_reason.hpp"
#include "protocol/json.hpp"
#include "support/files.hpp"
#include "support/site.hpp"

namespace lanai::test {
namespace {

using testing::Pair;
using testing::StartsWith;

std::string pending_reason_of(const Site& site, std::string_view id) {
  return pending_reason(site.view(), *site.view().cluster().find_job(id));
}

Site mixed_cluster() {
  auto site = Site{}.nodes(3, "np=4 properties=fast status=physmem=16gb").nodes(2, "np=4 status=physmem=64gb");
  site.node("node3").state = NodeState::offline;
  site.node("node3").note = "bad disk";
  site.running("node1/0-2", 1h);
  return site;
}

TEST(Why, CountsTheNodesByTheirReasonForRejectingTheJob) {
  auto site = mixed_cluster();
  const auto job = site.submit("nodes=2:ppn=4:fast");
  site.pass();
  EXPECT_THAT(
      site.why(job),
      StartsWith("Needs 8 processors (2 sets of 4) on separate nodes with feature fast; only 4 of them can be had now. "
                 "Of 5 nodes: 2 lack feature fast; 1 is offline (node3); 1 has too few free "
                 "processors (node1); 1 has room (node2). Reserved for "));
  EXPECT_THAT(site.report(job).node_findings,
              ElementsAre(Pair("node1", "has too few free processors"), Pair("node2", "has room for 1 task"),
                          Pair("node3", "is offline (bad disk)"), Pair("node4", "lacks feature fast"),
                          Pair("node5", "lacks feature fast")));
}

TEST(Why, NamesTheResourceThatIsNotThere) {
  auto site = mixed_cluster();
  const auto too_much_memory = site.submit("nodes=1,mem=900gb");
  const auto typo = site.submit("nodes=1:fsat");
  const auto waits = site.submit("nodes=3:ppn=4:fast");
  site.pass();
  EXPECT_THAT(site.why(too_much_memory),
              AllOf(HasSubstr("900G of memory"), HasSubstr("5 have too little memory (at most 64G of memory)"),
                    HasSubstr("cannot run as it is"), HasSubstr("releasehold -a 2")));
  EXPECT_EQ(pending_reason_of(site, too_much_memory), "deferred (NoResources): no suitable node has enough memory");
  EXPECT_EQ(pending_reason_of(site, typo), "deferred (NoResources): no suitable node has feature fsat");
  EXPECT_THAT(site.why(typo), HasSubstr("No node has the name or feature fsat"));
  EXPECT_THAT(site.why(waits), HasSubstr("nodes that are down or offline to return"));
  EXPECT_EQ(pending_reason_of(site, waits), "deferred (NoResources): waiting for nodes that are down or offline");
}

TEST(Why, GivesALimitsNumbersAndItsLine) {
  auto site = Site{"# limits\nUSERCFG[DEFAULT] MAXPROC=6"}.nodes(4);
  site.running("node1/0-3", 1h);
  const auto later = site.submit("nodes=3");
  const auto never = site.submit("procs=7");
  site.pass();
  EXPECT_EQ(site.why(later),
            "With 4 processors in use by user alice, 3 more would exceed the limit of 6 processors (maui.cfg:2: "
            "USERCFG[DEFAULT] MAXPROC=6). The limit is used up by job 1. This job can start once enough jobs under "
            "that limit have ended.");
  EXPECT_EQ(site.report(later).message, "violates active HARD MAXPROC limit of 6 for user alice  (R: 3, U: 4)");
  EXPECT_THAT(site.why(never), HasSubstr("cannot run until it asks for less"));
}

TEST(Why, SaysWhoHoldsTheJobAndHowItIsReleased) {
  auto site = Site{}.nodes(1);
  const auto both = site.submit("nodes=1", 1h, "job_state=H Hold_Types=u");
  const auto depends = site.submit("nodes=1", 1h, "job_state=H Hold_Types=s depend=afterok:1");
  const auto element = site.submit("nodes=1", 1h, "job_state=H Hold_Types=l");
  const auto incomplete_array = site.submit("nodes=1", 1h, "job_state=H Hold_Types=a");
  site.sethold(both, {.system = true});
  site.pass();
  EXPECT_THAT(site.why(both),
              AllOf(HasSubstr("qrls 1"), HasSubstr("a system hold (root,"), HasSubstr("releasehold -s 1")));
  EXPECT_THAT(site.why(depends), HasSubstr("afterok of job 1"));
  EXPECT_THAT(site.why(element), HasSubstr("slot limit"));
  EXPECT_EQ(site.why(incomplete_array), "PBS holds it until it has created the whole array.");
}

TEST(Why, NamesTheJobThatAReservationWaitsFor) {
  auto site = Site{}.nodes(2);
  site.running("node1/0", 1h);
  const auto wide = site.submit("nodes=2:ppn=4");
  site.submit("nodes=1:ppn=4", 1min);
  site.pass();
  EXPECT_THAT(site.why(wide), HasSubstr("when job 1 reaches its walltime"));
  site.finish("3");
  site.advance(2h);
  site.pass();
  EXPECT_THAT(site.why(wide), HasSubstr("a guess: it waits for job 1, which is past its walltime"));
}

TEST(Why, BlamesTheAccessPolicyAndNotTheProcessors) {
  auto site = Site{"NODEACCESSPOLICY SINGLEJOB"}.nodes(1);
  site.running("node1/0", 1h);
  const auto job = site.submit("nodes=1");
  site.pass();
  EXPECT_THAT(site.why(job), HasSubstr("shares no node (maui.cfg:1: NODEACCESSPOLICY SINGLEJOB)"));
}

TEST(Why, AHoldDoesNotHideThatTheJobCannotRun) {
  auto site = mixed_cluster().nodes(1, "np=4 state=down");
  const auto job = site.submit("nodes=1,mem=900gb");
  site.sethold(job, {.user = true});
  site.pass();
  EXPECT_THAT(site.why(job),
              AllOf(HasSubstr("5 have too little memory"), HasSubstr("1 is down"), HasSubstr("releasehold -u")));
  EXPECT_EQ(pending_reason_of(site, job), "user hold: no suitable node has enough memory");
}

TEST(Why, ListsThePartsOfTheRequestThatAreNotApplied) {
  auto site = Site{"ACCEPTUNAPPLIED job.geometry"}.nodes(1);
  const auto job = site.submit("nodes=1,gres=sas", 1h, "x=GEOMETRY:2;FLAGS:PREEMPTOR");
  site.pass();
  EXPECT_THAT(site.why(job),
              HasSubstr("does not apply its x=GEOMETRY:2, x=FLAGS:PREEMPTOR and gres=sas, which no NODECFG"));
}

TEST(PendingReason, StaysTheSameWhileOnlyNumbersChange) {
  auto site = Site{"USERCFG[bob] MAXPROC=2"}.nodes(2);
  site.running("node1/0-1", 1h, "euser=bob");
  const std::vector jobs{site.submit("nodes=2:ppn=4"), site.submit("nodes=1", 1h, "euser=bob"),
                         site.submit("nodes=1:ppn=5")};
  site.pass();
  const std::vector before{pending_reason_of(site, jobs[0]), pending_reason_of(site, jobs[1]),
                           pending_reason_of(site, jobs[2])};
  site.advance(3h);
  site.running("node2/0", 7h, "euser=bob");
  site.pass();
  EXPECT_THAT(before, ElementsAre(pending_reason_of(site, jobs[0]), pending_reason_of(site, jobs[1]),
                                  pending_reason_of(site, jobs[2])));
  EXPECT_THAT(before, testing::Each(Not(IsEmpty())));
}

TEST(Report, EscapesControlCharactersAndInvalidBytesFromUsers) {
  auto site = Site{}.nodes(1);
  const auto job = site.submit("nodes=1:\x1b[2J", 1h, "Account_Name=caf\xe9\" Job_Name=\x07");
  site.pass();
  const auto back = from_json<Answer<JobDetail>>(to_json(Answer<JobDetail>{{}, site.report(job)})).report;
  EXPECT_EQ(back.account, "caf\\xe9\"");
  EXPECT_EQ(back.name, "\\x07");
  EXPECT_THAT(back.why, AllOf(HasSubstr("\\x1b[2J"), Not(HasSubstr("\x1b"))));
}

TEST(Report, TotalsCountADrainingNodeWhileItHasJobs) {
  auto site = mixed_cluster();
  site.node("node1").state = NodeState::offline;
  site.submit("nodes=1:ppn=2", 1h, "euser=bob");
  site.pass();
  const auto queue = Reporter{site.view()}.queue({"bob"});
  EXPECT_EQ(std::tuple(queue.procs_active, queue.procs_up, queue.nodes_active, queue.nodes_up),
            std::tuple(5, 16, 2, 4));
  EXPECT_EQ(queue.jobs.size(), 1U);
}

TEST(Json, ABadRequestIsRefusedByField) {
  const auto error = [](const std::string& text) { return error_from([&] { return from_json<HoldRequest>(text); }); };
  EXPECT_THAT(error("{"), HasSubstr("not JSON"));
  EXPECT_THAT(error(R"({"action": "set", "holds": "user", "jobs": []})"), HasSubstr("field 'holds'"));
  EXPECT_THAT(error(R"({"action": "set", "holds": []})"), HasSubstr("field 'jobs': it is missing"));
  EXPECT_THAT(error(std::string(100'000, '[')), HasSubstr("nests"));
}

TEST(Why, NamesTheFirstFewOfManyReservations) {
  std::string config;
  for (const char node : {'1', '2', '3', '4', '5'}) {
    config += std::string{"SRCFG[r"} + node + "] PERIOD=INFINITY USERLIST=bob HOSTLIST=node" + node + "\n";
  }
  auto site = Site{config}.nodes(5);
  const auto job = site.submit("nodes=1");
  site.pass();
  EXPECT_THAT(site.why(job), AllOf(HasSubstr("1 is kept for others by reservation r3 (maui.cfg:3"),
                                   HasSubstr("2 are kept for others by further reservations."), Not(HasSubstr("r4"))));
}

}  // namespace
}  // namespace lanai::test
