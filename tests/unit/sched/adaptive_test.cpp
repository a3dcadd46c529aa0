#include "support/site.hpp"

namespace lanai::test {
namespace {

const std::string adaptive = "BACKFILLPOLICY ADAPTIVE\nADAPTIVEMAXWAIT 20:00:00\n";
const std::string by_bob = "euser=bob Job_Owner=bob@head";

// Bob's jobs request eight hours and take two minutes. Alice's wide job waits for the whole node, which is free in an
// hour.
struct OneHourGap {
  explicit OneHourGap(const std::string& config) : site{config + "\nUSERWEIGHT 1\nUSERCFG[alice] PRIORITY=100000"} {
    site.nodes(1).teach("nodes=1", 8h, 2min, by_bob);
    site.running("node1/0-1", 1h);
    wide = site.submit("nodes=1:ppn=4", 1h);
    site.pass();
  }
  std::string submit_bobs() { return site.submit("nodes=1", 8h, by_bob); }

  Site site;
  std::string wide;
};

TEST(Adaptive, IsOffByDefault) {
  OneHourGap scenario{""};
  const auto job = scenario.submit_bobs();
  EXPECT_THAT(scenario.site.pass(), IsEmpty());
  EXPECT_EQ(scenario.site.report(job).expected_run, std::nullopt);
}

TEST(Adaptive, FavoursJobsPredictedToBeShort) {
  auto site = Site{adaptive}.nodes(1);
  site.teach("nodes=1:ppn=4", 8h, 2min, by_bob);
  site.teach("nodes=1:ppn=4", 2h, 2h);
  site.submit("nodes=1:ppn=4", 2h);
  const auto short_job = site.submit("nodes=1:ppn=4", 8h, by_bob);
  EXPECT_THAT(site.pass(), ElementsAre(short_job));
}

TEST(Adaptive, PrefersTheNarrowerOfTwoSmallJobsButALongWideJobToBoth) {
  auto site = Site{adaptive}.nodes(50);
  site.teach("nodes=1", 8h, 8h);
  site.teach("nodes=1:ppn=2", 8h, 8h, by_bob);
  const auto one = site.submit("nodes=1", 8h);
  const auto two = site.submit("nodes=1:ppn=2", 8h, by_bob);
  const auto wide = site.submit("nodes=50:ppn=4", 8h);
  site.pass();
  EXPECT_GT(site.priority(one), site.priority(two));
  EXPECT_GT(site.priority(wide), site.priority(one));
}

TEST(Adaptive, LengthensAPredictionWhileTheUsersLikeJobsKeepRunning) {
  auto site = Site{adaptive}.nodes(1, "np=2");
  site.submit("nodes=1", 8h);
  site.submit("nodes=1", 8h);
  const auto waiting = site.submit("nodes=1", 8h);
  site.pass();
  const auto at_first = site.report(waiting).expected_run.value();
  site.advance(3h);
  site.pass();
  EXPECT_GT(site.report(waiting).expected_run.value(), 3 * at_first);
}

TEST(Adaptive, KeepsItsBoundDespiteAnImpossibleJobOrAnOutage) {
  auto site = Site{"BACKFILLPOLICY ADAPTIVE"}.nodes(8);
  site.running("node1/0-3", 9h);
  site.submit("nodes=node1:ppn=4", 8h);
  site.pass();
  const auto bound = site.view().plan().adaptive.wait_bound;
  site.submit("nodes=400:ppn=4", 24h);
  for (int node = 2; node <= 8; ++node) site.node("node" + std::to_string(node)).state = NodeState::down;
  site.pass();
  EXPECT_EQ(site.view().plan().adaptive.wait_bound, bound);
}

TEST(Adaptive, TakesNoRiskOnAJobThatOftenRunsLong) {
  OneHourGap scenario{adaptive};
  scenario.site.teach("nodes=1", 8h, 8h, by_bob, 1);
  scenario.site.teach("nodes=1", 8h, 2min, by_bob, 1);
  scenario.submit_bobs();
  EXPECT_THAT(scenario.site.pass(), IsEmpty());
}

TEST(Adaptive, IsAnOrdinaryFactorBesideQos) {
  auto site =
      Site{adaptive + "ADAPTIVEWEIGHT 10\nQOSWEIGHT 1\nQOSCFG[high] PRIORITY=500\nUSERCFG[alice] QDEF=high"}.nodes(1);
  site.teach("nodes=1:ppn=4", 8h, 2min, by_bob);
  site.submit("nodes=1:ppn=4", 8h, by_bob);
  const auto favoured = site.submit("nodes=1:ppn=4", 8h);
  EXPECT_THAT(site.pass(), ElementsAre(favoured));
}

TEST(Adaptive, BackfillsByPredictionAndKillsNoJobThatOutlivesIt) {
  OneHourGap scenario{adaptive};
  auto& site = scenario.site;
  const auto job = scenario.submit_bobs();
  EXPECT_THAT(site.pass(), ElementsAre(job));
  EXPECT_EQ(site.starts_in(scenario.wide), 8h);
  EXPECT_LT(site.report(job).expected_run, 600);
  EXPECT_LT(site.report(scenario.wide).expected_start, to_epoch(site.now() + 10min));
  site.advance(50min);
  EXPECT_THAT(site.pass(), IsEmpty());
  EXPECT_EQ(site.state(job), "running");
  EXPECT_GT(site.report(job).expected_run, 6000) << "the short run times are ruled out";
}

TEST(Adaptive, ChecksFirmReservationsAndLimitsAgainstTheWalltime) {
  for (const std::string rule :
       {"USERCFG[bob] MAXPS=7200", "RESERVATIONPOLICY HIGHEST", "QOSCFG[DEFAULT] QFLAGS=NOBF", ""}) {
    OneHourGap scenario{adaptive + rule};
    if (rule.empty())
      scenario.site.setres({.nodes = "ALL", .start = to_epoch(epoch + 5h), .end = to_epoch(epoch + 6h)});
    scenario.submit_bobs();
    EXPECT_THAT(scenario.site.pass(), IsEmpty()) << rule;
  }
}

TEST(Adaptive, GivesAJobThatHasWaitedPastTheBoundAReservationThatNoPredictionDelays) {
  auto site = Site{adaptive}.nodes(1);
  site.teach("nodes=1", 8h, 2min, by_bob);
  const auto blocker = site.running("node1/0-1", 21h);
  const auto wide = site.submit("nodes=1:ppn=4", 1h);
  site.pass();
  EXPECT_THAT(site.why(wide), HasSubstr("until it has waited for 20:00:00 (maui.cfg:2: ADAPTIVEMAXWAIT 20:00:00)"));
  site.advance(20h + 1s);
  site.submit("nodes=1", 8h, by_bob);
  EXPECT_THAT(site.pass(), IsEmpty());
  EXPECT_EQ(site.starts_in(wide), 1h - 1s);
  EXPECT_THAT(site.why(wide), AllOf(HasSubstr("No waiting job can delay that reservation."),
                                    HasSubstr("has waited for over 20:00:00")));
  site.reconfigure("BACKFILLPOLICY ADAPTIVE\nADAPTIVEMAXWAIT 99:00:00");
  EXPECT_THAT(site.pass(), IsEmpty()) << "a firm reservation survives a rise of the bound";
  site.finish(blocker);
  EXPECT_THAT(site.pass(), ElementsAre(wide));
}

}  // namespace
}  // namespace lanai::test
