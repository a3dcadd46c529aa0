#include "support/site.hpp"

namespace lanai::test {
namespace {

using testing::UnorderedElementsAre;

// Eight of sixteen processors are idle for ten hours, after which job 2 needs them all.
Site with_a_gap(std::string_view config) {
  auto site = Site{config}.nodes(4);
  site.running("node1/0-3+node2/0-3", 10h);
  site.submit("nodes=4:ppn=4");
  return site;
}

TEST(Backfill, AShortJobRunsAheadAndALongOneDoesNot) {
  auto site = with_a_gap("");
  const auto too_long = site.submit("nodes=1", 10h + 1s);
  const auto short_enough = site.submit("nodes=1", 10h);
  EXPECT_THAT(site.pass(), ElementsAre(short_enough));
  EXPECT_EQ(site.starts_in("2"), 10h);
  EXPECT_TRUE(site.report(short_enough).backfilled);
  EXPECT_EQ(site.report("2").bypass_count, 1);
  EXPECT_THAT(
      site.why(too_long),
      HasSubstr("With a walltime of at most 9:57:00, it would fit now, provided that the change is made by 08:02:00"));
}

TEST(Backfill, LongJobsGetWhatTheReservationLeavesOver) {
  auto site = Site{}.nodes(4, "np=1");
  site.running("node3/0+node4/0", 1h);
  const auto wide = site.submit("nodes=3");
  const auto short_job = site.submit("nodes=1", 10min);
  const auto long_job = site.submit("nodes=1", 9h);
  EXPECT_THAT(site.pass(), ElementsAre(short_job, long_job));
  EXPECT_EQ(site.starts_in(wide), 1h);
}

TEST(Backfill, NoneMeansStrictOrderWithoutReservations) {
  auto site = with_a_gap("BACKFILLPOLICY NONE");
  const auto small = site.submit("nodes=1");
  EXPECT_THAT(site.pass(), IsEmpty());
  EXPECT_EQ(site.state("2"), "idle");
  EXPECT_THAT(site.why(small), HasSubstr("job 2 has priority"));
}

TEST(Backfill, EachPolicyAndMetricChoosesAsDocumented) {
  using Ids = std::vector<std::string>;
  for (const auto& [config, expected] :
       std::vector<std::pair<std::string, Ids>>{{"FIRSTFIT", {"4", "5"}},
                                                {"BESTFIT", {"8"}},
                                                {"BESTFIT\nBACKFILLMETRIC SECONDS", {"4", "6"}},
                                                {"BESTFIT\nBACKFILLMETRIC PROCSECONDS", {"7", "4"}},
                                                {"BESTFIT\nBACKFILLMETRIC NODES", {"5", "4"}},
                                                {"GREEDY", {"5", "7"}},
                                                {"GREEDY\nBACKFILLMETRIC SECONDS", {"4", "6"}},
                                                {"GREEDY\nBACKFILLMAXSCHEDULES 1", {"4", "5"}},
                                                {"BESTFIT\nBACKFILLDEPTH 2", {"5", "4"}},
                                                {"FIRSTFIT\nBACKFILLDEPTH 1", {"4"}}}) {
    auto site = with_a_gap("BACKFILLPOLICY " + config);
    site.submit("nodes=4:ppn=4");
    site.submit("procs=2", 9h);
    site.submit("nodes=3", 1h);
    site.submit("procs=4", 8h);
    site.submit("procs=5", 7h);
    site.submit("procs=7", 1h);
    EXPECT_EQ(site.pass(), expected) << config;
  }
}

TEST(Backfill, AJobBeyondTheDepthIsToldSo) {
  auto site = with_a_gap("BACKFILLDEPTH 1");
  site.submit("nodes=4:ppn=4");
  site.submit("nodes=1");
  const auto next = site.submit("nodes=1");
  site.pass();
  EXPECT_THAT(site.why(next), HasSubstr("maui.cfg:1: BACKFILLDEPTH 1"));
  EXPECT_THAT(site.pass(), ElementsAre(next));
}

TEST(Reservations, GoToAsManyJobsAsTheDepthAndFillGaps) {
  auto site = with_a_gap("RESERVATIONDEPTH 3");
  const auto second = site.submit("nodes=4:ppn=4");
  site.running("node3/0-3+node4/0-3", 2h);
  const auto in_the_gap = site.submit("nodes=2:ppn=4", 8h);
  const auto without = site.submit("nodes=1");
  site.pass();
  EXPECT_EQ(site.starts_in("2"), 10h);
  EXPECT_EQ(site.starts_in(second), 11h);
  EXPECT_EQ(site.starts_in(in_the_gap), 2h);
  EXPECT_EQ(site.state(without), "idle");
}

TEST(Reservations, UnderPolicyNeverALargeJobCanStarve) {
  auto site = with_a_gap("RESERVATIONPOLICY NEVER");
  const auto long_job = site.submit("nodes=1", 99h);
  EXPECT_THAT(site.pass(), ElementsAre(long_job));
}

TEST(Reservations, UnderHighestAnOvertakenJobKeepsItsStart) {
  for (const auto& [policy, kept] : {std::pair{"HIGHEST", true}, {"CURRENTHIGHEST", false}}) {
    auto site = with_a_gap(std::string{"RESERVATIONPOLICY "} + policy);
    site.pass();
    const auto senior = site.submit("nodes=1", 99h);
    site.job(senior).submitted -= 5h;
    EXPECT_EQ(site.pass().empty(), kept) << policy;
    EXPECT_EQ(site.starts_in("2"), kept ? 10h : 99h) << policy;
  }
}

TEST(Reservations, MoveUpWhenAJobEndsEarly) {
  auto site = with_a_gap("RESERVATIONPOLICY HIGHEST");
  site.pass();
  site.finish("1");
  EXPECT_THAT(site.pass(), ElementsAre("2"));
}

TEST(Reservations, WaitForAJobThatOverrunsItsWalltime) {
  auto site = with_a_gap("RMPOLLINTERVAL 30\nJOBMAXOVERRUN -1");
  site.pass();
  site.advance(11h);
  const auto later = site.submit("nodes=1");
  EXPECT_THAT(site.pass(), IsEmpty());
  EXPECT_EQ(site.starts_in("2"), 30s);
  site.finish("1");
  EXPECT_THAT(site.pass(), UnorderedElementsAre("2"));
  EXPECT_EQ(site.state(later), "reserved");
}

TEST(Reservations, DoNotWaitForASlotThatTheServerHasLeaked) {
  auto site = Site{}.nodes(1).nodes(1, "np=4 jobs=0/8[].head");
  const auto wide = site.submit("nodes=2:ppn=4");
  const auto long_job = site.submit("nodes=1", 99h);
  EXPECT_THAT(site.pass(), ElementsAre(long_job));
  EXPECT_THAT(site.why(wide), HasSubstr("jobs that the server does not list (node2)"));
}

TEST(Reservations, ProtectMemoryAsWellAsProcessors) {
  auto site = Site{}.nodes(1, "np=8 status=physmem=16gb");
  site.running("node1/0", 1h, "Resource_List.mem=8gb");
  site.submit("nodes=1,mem=12gb");
  site.submit("nodes=1,mem=6gb", 2h);
  const auto light = site.submit("nodes=1,mem=4gb", 2h);
  EXPECT_THAT(site.pass(), ElementsAre(light));
}

}  // namespace
}  // namespace lanai::test
