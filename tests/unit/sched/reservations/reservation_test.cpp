// Standing and administrative reservations. The tests' epoch is 08:00 on a Friday.
#include <fmt/core.h>

#include <map>

#include "support/files.hpp"
#include "support/site.hpp"
#include "support/time_zone.hpp"

namespace lanai::test {
namespace {

class Reserving : public testing::Test {
 protected:
  static std::int64_t in(Seconds time) { return to_epoch(epoch + time); }

  // The hosts of a job of alice's when node2 of three is reserved. Without a reservation the job would go to node3.
  static std::string host_under(std::string_view attributes, std::string_view resources = "nodes=1",
                                std::string_view more = "") {
    auto site = Site{fmt::format("SRCFG[s] HOSTLIST=node2 {}", attributes)}.nodes(3);
    const auto job = site.submit(resources, 1h, more);
    return site.pass().empty() ? "nowhere" : site.hosts(job);
  }

  TimeZone zone;
};

TEST_F(Reserving, OtherUsersMayUseTheNodesOnlyUntilTheReservationBegins) {
  auto site = Site{"SRCFG[day] HOSTLIST=ALL STARTTIME=10:00:00 ENDTIME=17:00:00 USERLIST=bob"}.nodes(1);
  const auto long_job = site.submit("nodes=1", 2h + 1s);
  const auto short_job = site.submit("nodes=1", 2h);
  const auto bobs = site.submit("nodes=1", 5h, "euser=bob");
  EXPECT_THAT(site.pass(), ElementsAre(short_job, bobs));
  EXPECT_EQ(site.starts_in(long_job), 9h);
  EXPECT_THAT(site.why(long_job),
              HasSubstr("kept for others by reservation day.0.0 from 10:00:00 until 17:00:00 (maui.cfg:1: SRCFG[day]"));
  site.advance(9h);
  site.finish(short_job);
  site.finish(bobs);
  EXPECT_THAT(site.pass(), ElementsAre(long_job));
}

TEST_F(Reserving, AccessListModifiersDecideAdmission) {
  for (const auto& [lists, admitted] : std::map<std::string, bool>{{"", false},
                                                                   {"USERLIST=bob GROUPLIST=staff", true},
                                                                   {"USERLIST=!bob", true},
                                                                   {"USERLIST=alice! GROUPLIST=staff", false},
                                                                   {"USERLIST=bob* GROUPLIST=staff", false},
                                                                   {"USERLIST=bob*,alice*", true},
                                                                   {"USERLIST=alice* CLASSLIST=long", false},
                                                                   {"PROCLIMIT=1", true},
                                                                   {"MAXTIME=1:00:00", true},
                                                                   {"MAXTIME=3599", false},
                                                                   {"USERLIST=alice TIMELIMIT=3599*", false},
                                                                   {"JOBATTRLIST=PREEMPTEE", false},
                                                                   {"USERLIST=alice FLAGS=BYNAME", false}}) {
    EXPECT_EQ(host_under(lists, "nodes=node2"), admitted ? "node2:1" : "nowhere") << lists;
  }
  EXPECT_EQ(host_under("PROCLIMIT=1", "nodes=node2:ppn=2"), "nowhere");
  EXPECT_EQ(host_under("JOBATTRLIST=PREEMPTEE", "nodes=1", "x=FLAGS:PREEMPTEE"), "node2:1");
  EXPECT_EQ(host_under("USERLIST=alice FLAGS=BYNAME", "nodes=1,advres=s"), "node2:1");
}

TEST_F(Reserving, AffinityDrawsOrRepels) {
  EXPECT_EQ(host_under("USERLIST=alice"), "node2:1");
  EXPECT_EQ(host_under("USERLIST=alice=\nSRCFG[t] HOSTLIST=node1 USERLIST=alice", "procs=9"),
            "node1:4+node2:4+node3:1");
  EXPECT_EQ(host_under("USERLIST=alice GROUPLIST=staff-", "procs=9"), "node3:4+node1:4+node2:1");
  EXPECT_EQ(host_under("USERLIST=alice STARTTIME=12:00:00"), "node3:1");
}

TEST_F(Reserving, ATimeLimitIsOnTheOverlap) {
  auto site = Site{"SRCFG[s] HOSTLIST=ALL STARTTIME=7:00:00 ENDTIME=17:00:00 MAXTIME=00:30:00"}.nodes(1);
  const auto job = site.submit("nodes=1", 5h);
  site.pass();
  EXPECT_EQ(site.starts_in(job), 8h + 30min);
}

TEST_F(Reserving, PartOfANodeIsKeptAndItsOwnJobsUseThatPartFirst) {
  auto site = Site{"SRCFG[ops] PERIOD=INFINITY HOSTLIST=node1 TASKCOUNT=1 RESOURCES=PROCS:2 USERLIST=bob"}.nodes(1);
  const auto bobs = site.submit("nodes=1", 10min, "euser=bob");
  const auto fits = site.submit("procs=2");
  const auto too_many = site.submit("nodes=1");
  EXPECT_THAT(site.pass(), ElementsAre(bobs, fits));
  EXPECT_THAT(site.why(too_many), HasSubstr("the rest kept for others by reservation ops.0.0"));
  EXPECT_EQ(site.starts_in(too_many), 1h);
  const auto second = site.submit("nodes=1", 10min, "euser=bob");
  EXPECT_THAT(site.pass(), ElementsAre(second));
}

TEST_F(Reserving, AConfinedJobWaitsForItsPeriodAndKeepsWithinIt) {
  auto site =
      Site{
          "SRCFG[s] HOSTLIST=node1 STARTTIME=10:00:00 ENDTIME=12:00:00 QOSLIST=in\nQOSCFG[in] "
          "QFLAGS=USERESERVED\nUSERCFG[alice] QDEF=in\nRESERVATIONDEPTH 9"}
          .nodes(2);
  const auto first = site.submit("nodes=1:ppn=4", 90min);
  const auto second = site.submit("nodes=1", 1h);
  const auto too_long = site.submit("nodes=1", 3h);
  EXPECT_THAT(site.pass(), IsEmpty());
  EXPECT_EQ(site.starts_in(first), 2h);
  EXPECT_EQ(site.starts_in(second), 26h);
  EXPECT_THAT(site.why(too_long), HasSubstr("no time can be foreseen"));
  site.advance(2h);
  EXPECT_THAT(site.pass(), ElementsAre(first));
}

TEST_F(Reserving, WholeDaysJoinUpForAConfinedJob) {
  EXPECT_EQ(host_under("USERLIST=alice", "nodes=1,advres=s,walltime=20:00:00"), "node2:1");
}

TEST_F(Reserving, ATaskCountTakesTheSoonestFreeNodesAndKeepsThem) {
  auto site = Site{"SRCFG[s] PERIOD=INFINITY TASKCOUNT=2 NODEFEATURES=fast USERLIST=bob"}
                  .nodes(3, "np=4 properties=fast")
                  .nodes(1);
  const auto longest = site.running("node3/0", 3h);
  site.running("node2/0", 1h);
  site.pass();
  EXPECT_EQ(site.reserved("s"), "node1:1+node2:1");
  site.finish(longest);
  site.pass();
  EXPECT_EQ(site.reserved("s"), "node1:1+node3:1");
  site.submit("procs=8", 9h, "euser=bob");
  site.pass();
  site.node("node1").state = NodeState::down;
  site.pass();
  EXPECT_EQ(site.reserved("s"), "node1:1+node3:1");
  site.reconfigure("SRCFG[s] PERIOD=INFINITY TASKCOUNT=2 NODEFEATURES=fast USERLIST=bob FLAGS=SPACEFLEX");
  site.pass();
  EXPECT_EQ(site.reserved("s"), "node3:1+node2:1");
}

TEST_F(Reserving, TheHigherPriorityChoosesFirstAndOnlySharedOnesOverlap) {
  auto site =
      Site{
          "SRCFG[a] PERIOD=INFINITY TASKCOUNT=2 ACCESS=DEDICATED\nSRCFG[b] PERIOD=INFINITY TASKCOUNT=2 "
          "PRIORITY=5\nSRCFG[c] PERIOD=INFINITY TASKCOUNT=3"}
          .nodes(3);
  site.pass();
  EXPECT_EQ(site.reserved("b"), "node3:1+node2:1");
  EXPECT_EQ(site.reserved("a"), "node1:1");
  EXPECT_EQ(site.reserved("c"), "node3:1+node2:1");
}

TEST_F(Reserving, MaintenanceDrainsTheClusterAndDefersNobody) {
  auto site = Site{}.nodes(2);
  site.pass();
  EXPECT_EQ(site.setres({.nodes = "ALL", .start = in(2h)}), "SYSTEM.0");
  const auto long_job = site.submit("nodes=1", 3h);
  const auto short_job = site.submit("nodes=1", 2h);
  EXPECT_THAT(site.pass(), ElementsAre(short_job));
  EXPECT_EQ(site.state(long_job), "idle");
  EXPECT_THAT(site.why(long_job), HasSubstr("reservation SYSTEM.0 from 10:00:00 (setres by root)"));
  site.releaseres("SYSTEM.0");
  EXPECT_THAT(site.pass(), ElementsAre(long_job));
}

TEST_F(Reserving, SetresCountsTasksAndRefusesImpossibleRequests) {
  auto site = Site{}.nodes(3);
  site.running("node3/0", 1h);
  site.pass();
  const auto all_free =
      site.setres({.nodes = "TASKS>=1", .end = in(1h), .users = "bob:carol", .flags = "DEDICATEDRESOURCE"});
  site.pass();
  EXPECT_EQ(all_free + " " + site.reserved(all_free), "bob.0 node2:1+node1:1");
  EXPECT_THAT(error_from([&] { return site.setres({.nodes = "node1"}); }), HasSubstr("overlap bob.0"));
  EXPECT_THAT(error_from([&] { return site.setres({.nodes = "TASKS==3", .resources = "PROCS=2"}); }),
              HasSubstr("room for 2 tasks, not 3"));
  EXPECT_THAT(error_from([&] { return site.setres({.nodes = "node"}); }), HasSubstr("no matches found"));
  EXPECT_THAT(error_from([&] { return site.setres({.nodes = "ALL", .end = in(0s)}); }), HasSubstr("invalid timeframe"));
  site.advance(1h);
  site.pass();
  EXPECT_THAT(site.state().reservation_records, IsEmpty());
}

TEST_F(Reserving, OnePeriodCanBeReleased) {
  auto site = Site{"SRCFG[s] HOSTLIST=ALL"}.nodes(1);
  const auto job = site.submit("nodes=1");
  site.pass();
  EXPECT_THAT(error_from([&] { site.releaseres("s"); }), HasSubstr("there are s.0.0 and s.1.0"));
  site.releaseres("s.0.0");
  EXPECT_THAT(site.pass(), ElementsAre(job));
  site.finish(job);
  site.advance(16h);
  site.submit("nodes=1");
  EXPECT_THAT(site.pass(), IsEmpty());
}

TEST_F(Reserving, ASingleUseEndsWithItsJob) {
  auto site = Site{}.nodes(1);
  site.pass();
  site.setres({.nodes = "ALL", .users = "bob", .flags = "SINGLEUSE"});
  const auto alices = site.submit("nodes=1");
  const auto bobs = site.submit("nodes=1", 1h, "euser=bob");
  EXPECT_THAT(site.pass(), ElementsAre(bobs));
  EXPECT_THAT(site.pass(), IsEmpty());
  site.finish(bobs);
  EXPECT_THAT(site.pass(), ElementsAre(alices));
}

TEST_F(Reserving, AJobAdmittedByTwoReservationsIsCountedOnce) {
  const std::string both =
      "SRCFG[a] PERIOD=INFINITY HOSTLIST=node1 RESOURCES=PROCS:2 USERLIST=alice\n"
      "SRCFG[b] PERIOD=INFINITY HOSTLIST=node1 RESOURCES=PROCS:2 USERLIST=alice,bob\n";
  auto site = Site{both}.nodes(1, "np=8");
  site.running("node1/0-1", 1h);
  const auto fits = site.submit("procs=4", 1h, "euser=eve");
  site.submit("procs=1", 1h, "euser=eve");
  const auto bobs = site.submit("procs=2", 1h, "euser=bob");
  EXPECT_THAT(site.pass(), ElementsAre(fits, bobs));

  site = Site{both}.nodes(1, "np=8");
  const auto too_wide = site.submit("procs=5", 1h, "x=FLAGS:ADVRES");
  const auto in_both = site.submit("procs=4", 1h, "x=FLAGS:ADVRES");
  EXPECT_THAT(site.pass(), ElementsAre(in_both));
  EXPECT_EQ(site.state(too_wide), "deferred");
}

TEST_F(Reserving, ANodeInTwoReservationsTakesOnlyJobsThatBothAdmit) {
  auto site =
      Site{
          "SRCFG[a] PERIOD=INFINITY HOSTLIST=node[12] USERLIST=alice,bob\n"
          "SRCFG[b] PERIOD=INFINITY HOSTLIST=node[23] USERLIST=bob"}
          .nodes(3);
  const auto alices = site.submit("procs=5");
  const auto bobs = site.submit("procs=12", 1h, "euser=bob");
  EXPECT_THAT(site.pass(), ElementsAre(bobs));
  EXPECT_EQ(site.state(alices), "deferred");
}

}  // namespace
}  // namespace lanai::test
