// Priority, factor by factor.
#include <fmt/core.h>

#include <map>

#include "support/site.hpp"

namespace lanai::test {
namespace {

// The priority of a two-hour job (2 nodes, 8 processors, 4 GB) that has waited for an hour, while its user runs another
// job on 3 processors.
std::int64_t priority_under(const std::string& config, std::string_view attributes = "") {
  auto site = Site{"QUEUETIMEWEIGHT 0\nENABLENEGJOBPRIORITY TRUE\n" + config}.nodes(
      2, "np=4 status=physmem=4gb,totmem=8gb,size=1tb:1tb");
  site.queue("batch", "Priority=7");
  site.running("node1/0-2", 9h);
  const auto job =
      site.submit("nodes=2:ppn=4,mem=4gb,vmem=1gb,file=10mb", 2h, fmt::format("Account_Name=physics {}", attributes));
  site.advance(1h);
  site.pass();
  return site.priority(job);
}

TEST(Priority, EachFactorHasItsValue) {
  const std::string credentials =
      "USERCFG[alice] PRIORITY=2 QDEF=hi\nGROUPCFG[DEFAULT] PRIORITY=3\nACCOUNTCFG[physics] PRIORITY=5\n"
      "QOSCFG[hi] PRIORITY=-11 XFTARGET=1.6 QTTARGET=1:00:02\n";
  for (const auto& [factor, value] : std::map<std::string, std::int64_t>{
           {"USER", 200},           {"GROUP", 300},      {"ACCOUNT", 500},  {"CLASS", 700},
           {"QOS", -1100},          {"QUEUETIME", 6000}, {"XFACTOR", 150},  {"TARGETXFACTOR", 10'000},
           {"TARGETQUEUETIME", 25}, {"NODE", 200},       {"PROC", 800},     {"MEM", 409'600},
           {"SWAP", 102'400},       {"DISK", 8000},      {"PS", 5'760'000}, {"PE", 800},
           {"WALLTIME", 720'000},   {"UPROC", 300},      {"UJOB", 100},     {"PERCENT", 0}}) {
    EXPECT_EQ(priority_under(fmt::format("{}{}WEIGHT 100", credentials, factor)), value) << factor;
  }
}

TEST(Priority, CapsAreUpperBoundsAppliedBeforeWeights) {
  EXPECT_EQ(priority_under("PROCWEIGHT 10\nPROCCAP 5\nNODEWEIGHT 1\nRESWEIGHT 2"), 104);
  EXPECT_EQ(priority_under("PROCWEIGHT 10\nRESCAP 30\nRESWEIGHT 2\nQUEUETIMEWEIGHT 1\nSERVICEWCAP 9"), 69);
  EXPECT_EQ(priority_under("PROCWEIGHT -10\nRESCAP 30"), -80);
  EXPECT_EQ(priority_under("PSWEIGHT 1000000"), 1'000'000'000);
  EXPECT_EQ(priority_under("PROCWEIGHT -10\nENABLENEGJOBPRIORITY FALSE"), 1);
}

TEST(Priority, AComponentsWeightAloneAchievesNothing) {
  EXPECT_EQ(priority_under("CREDWEIGHT 100\nUSERCFG[alice] PRIORITY=5"), 0);
}

TEST(Priority, AQosAddsToTheWeightsOfService) {
  const std::string config = "USERCFG[alice] QLIST=hi\nQOSCFG[hi] QTWEIGHT=2 XFWEIGHT=10";
  EXPECT_EQ(priority_under(config), 0);
  EXPECT_EQ(priority_under(config, "x=QOS:hi"), 135);
  EXPECT_EQ(priority_under("XFACTORWEIGHT 100\nXFMINWCLIMIT 6:00:00"), 50);
}

TEST(Priority, AClassPriorityInMauiCfgOverridesTheQueues) {
  EXPECT_EQ(priority_under("CLASSWEIGHT 1\nCLASSCFG[batch] PRIORITY=4"), 4);
}

TEST(Priority, ARunningJobGainsByItsProgressAndItsSoftLimit) {
  auto site =
      Site{
          "USAGEEXECUTIONTIMEWEIGHT 1\nCONSUMEDWEIGHT 2\nREMAININGWEIGHT 3\nPERCENTWEIGHT 4\nSPVIOLATIONWEIGHT "
          "100000\nUSERCFG[alice] MAXPROC=1,4"}
          .nodes(1);
  const auto job = site.running("node1/0-1", 400s);
  site.advance(100s);
  site.pass();
  EXPECT_EQ(site.priority(job), 100 + (2 * 200) + (3 * 600) + (4 * 25) + 100'000);
}

TEST(Priority, ASystemPriorityPutsAJobFirstOrAddsToIt) {
  auto site = Site{}.nodes(1);
  site.running("node1/0-3", 9h);
  site.submit("nodes=1:ppn=4");
  site.advance(1h);
  const auto late = site.submit("nodes=1:ppn=4");
  site.setspri(late, {10});
  site.pass();
  EXPECT_EQ(site.priority(late), 1'000'000'010);
  EXPECT_EQ(site.state(late), "reserved");
  site.setspri(late, {30, true});
  site.pass();
  EXPECT_EQ(site.priority(late), 31);
  site.setspri(late, {0});
  site.pass();
  EXPECT_EQ(site.priority(late), 1);
}

TEST(Priority, EachOvertakingJobCountsAsABypass) {
  auto site = Site{"BYPASSWEIGHT 100"}.nodes(1);
  site.running("node1/0", 9h);
  const auto wide = site.submit("nodes=1:ppn=4");
  site.submit("nodes=1");
  site.submit("nodes=1");
  site.pass();
  site.pass();
  EXPECT_EQ(site.priority(wide), 200);
  EXPECT_EQ(site.report(wide).bypass_count, 2);
}

}  // namespace
}  // namespace lanai::test
