// How usage is charged, and how it affects priority. The tests' epoch is the start of an hour.
#include <fmt/core.h>

#include "sched/accounting/accountant.hpp"
#include "support/site.hpp"

namespace lanai::test {
namespace {

Site with_fairshare(const std::string& more, std::string_view nodes = "np=4") {
  return Site{
      "QUEUETIMEWEIGHT 0\nENABLENEGJOBPRIORITY TRUE\nFSPOLICY DEDICATEDPS\nFSINTERVAL 1:00:00\nFSUSERWEIGHT 100\n" +
      more}
      .nodes(2, nodes);
}

void run_for(Site& site, std::string_view exec_host, Seconds time, std::string_view attributes = "") {
  const auto job = site.running(exec_host, time, attributes);
  site.pass();
  site.advance(time);
  site.finish(job);
  site.pass();
}

std::int64_t priority_for(Site& site, std::string_view user) {
  const auto job = site.submit("nodes=1", 1h, fmt::format("euser={} job_state=H", user));
  site.pass();
  return site.priority(job);
}

double charged(const SchedulerState& state, std::string_view user) {
  const auto slices = state.accounts.usage.find({CredentialKind::user, Name{user}});
  double sum = 0;
  for (const auto& slice : slices != state.accounts.usage.end() ? slices->second : std::vector<UsageSlice>{})
    sum += slice.amount;
  return sum;
}

TEST(Fairshare, TargetsActInBothDirectionsAndFloorsAndCeilingsInOne) {
  for (const auto& [target, heavy, light] : {std::tuple{"50", -2500, 2500}, {"50+", 0, 2500}, {"50-", -2500, 0}}) {
    auto site = with_fairshare(fmt::format("USERCFG[DEFAULT] FSTARGET={}", target));
    EXPECT_EQ(priority_for(site, "alice"), 0) << "with no usage at all";
    run_for(site, "node1/0-2", 10min);
    run_for(site, "node1/0", 10min, "euser=bob");
    EXPECT_EQ(priority_for(site, "alice"), heavy) << target;
    EXPECT_EQ(priority_for(site, "bob"), light) << target;
  }
}

TEST(Fairshare, TheGapCanBeRelativeAndCapped) {
  auto site = with_fairshare("FSPOLICY DEDICATEDPS%\nUSERCFG[alice] FSTARGET=40");
  run_for(site, "node1/0", 10min);
  EXPECT_EQ(priority_for(site, "alice"), -150);
  EXPECT_EQ(priority_for(site, "bob"), 0);
  site.reconfigure("QUEUETIMEWEIGHT 0\nFSPOLICY TRUE\nFSUSERWEIGHT 1\nFSUSERCAP 7\nUSERCFG[bob] FSTARGET=40");
  EXPECT_EQ(priority_for(site, "bob"), 7);
}

TEST(Fairshare, OldWindowsWeighLessAndThenNothing) {
  auto site = with_fairshare("FSDEPTH 3\nFSDECAY 0.5\nUSERCFG[DEFAULT] FSTARGET=50");
  run_for(site, "node1/0", 1h);
  site.advance(1h);
  run_for(site, "node1/0", 45min, "euser=bob");
  EXPECT_EQ(priority_for(site, "alice"), 2500);
  site.advance(15min);
  EXPECT_EQ(priority_for(site, "alice"), 5000);
}

TEST(Fairshare, UsageSurvivesAChangeOfInterval) {
  auto site = with_fairshare("FSINTERVAL 4:00:00");
  run_for(site, "node1/0-2", 2h);
  run_for(site, "node1/0", 2h, "euser=bob");
  for (const auto* interval : {"00:30:00", "1:07:00", "7:00:00:00"}) {
    site.reconfigure(fmt::format(
        "QUEUETIMEWEIGHT 0\nFSPOLICY ON\nFSDEPTH 20\nFSUSERWEIGHT 1\nFSINTERVAL {}\nUSERCFG[bob] FSTARGET=50",
        interval));
    EXPECT_EQ(priority_for(site, "bob"), 25) << interval;
  }
}

TEST(Fairshare, EachPolicyChargesItsOwnMeasure) {
  for (const auto& [more, expected] : {std::pair{"", 100.0},
                                       {"FSPOLICY DEDICATEDPES", 200.0},
                                       {"FSPOLICY UTILIZEDPS", 30.0},
                                       {"NODEACCESSPOLICY SINGLEJOB", 400.0},
                                       {"USEMACHINESPEEDFORFS TRUE\nNODECFG[node1] SPEED=1.5", 150.0},
                                       {"CLASSCFG[batch] FSEXEMPT=TRUE", 0.0}}) {
    auto site = with_fairshare(more, "np=4 status=physmem=4gb");
    run_for(site, "node1/0", 100s, "Resource_List.mem=2gb resources_used.cput=30");
    EXPECT_DOUBLE_EQ(charged(site.state(), "alice"), expected) << more;
  }
}

TEST(Fairshare, ASuspendedJobIsNotCharged) {
  auto site = with_fairshare("");
  const auto job = site.running("node1/0", 1h);
  for (const auto state : {JobState::running, JobState::suspended, JobState::running}) {
    site.job(job).state = state;
    site.pass();
    site.advance(100s);
  }
  site.pass();
  EXPECT_DOUBLE_EQ(charged(site.state(), "alice"), 200);
}

TEST(Fairshare, AJobThatEndedUnseenIsChargedFromTheLogOrToItsLastSighting) {
  auto site = with_fairshare("");
  auto logged = site.job(site.running("node1/0", 1h));
  site.running("node1/1", 1h, "euser=bob");
  site.advance(100s);
  site.pass();
  logged.state = JobState::finished;
  logged.ended = epoch + 700s;
  auto never_seen = job_of("9", "procs=2", "euser=carol");
  std::tie(never_seen.state, never_seen.started, never_seen.ended) =
      std::tuple{JobState::finished, epoch + 200s, epoch + 250s};
  const std::array log{logged, never_seen};
  const Snapshot empty{site.view().cluster().shared_nodes(), {}, {}};
  auto state = site.state();
  for (const auto now : {epoch + 2h, epoch + 3h}) {
    state.apply({.accounts = Accountant{site.view().config()}.update_usage(empty, state, now, {false, log}).changes});
    EXPECT_EQ((std::array{charged(state, "alice"), charged(state, "bob"), charged(state, "carol")}),
              (std::array{700.0, 100.0, 100.0}));
  }
}

TEST(Fairshare, ACapBlocksUntilUsageHasAged) {
  auto site = with_fairshare(
      "FSDEPTH 1\nUSERCFG[alice] FSTARGET=5000^\nUSERCFG[bob] FSTARGET=20%\nUSERCFG[DEFAULT] FSTARGET=1^");
  run_for(site, "node1/0", 1000s);
  run_for(site, "node1/0", 1000s, "euser=bob");
  const auto over = site.submit("nodes=1", 4001s);
  const auto within = site.submit("nodes=1", 4000s);
  const auto bobs = site.submit("nodes=1", 1min, "euser=bob");
  const auto others = site.submit("nodes=1", 1min, "euser=carol");
  EXPECT_THAT(site.pass(), ElementsAre(within, others));
  EXPECT_THAT(site.why(over),
              HasSubstr("usage of user alice at 5000 (maui.cfg:7: USERCFG[alice] FSTARGET=5000^). It has had 1000"));
  EXPECT_THAT(site.why(bobs), HasSubstr("it has had 50.0%"));
  site.finish(others);
  site.advance(1600s);
  EXPECT_THAT(site.pass(), ElementsAre(over, bobs));
}

TEST(Fairshare, CheckjobShowsUsageAgainstTheTarget) {
  auto site = with_fairshare("USERCFG[DEFAULT] FSTARGET=10");
  run_for(site, "node1/0", 10min);
  site.running("node1/0", 1h, "euser=bob");
  const auto job = site.submit("procs=8");
  site.pass();
  EXPECT_THAT(site.why(job), HasSubstr("user alice has had 100.0% against a target of 10% (maui.cfg:6"));
}

TEST(Fairshare, CpuTimeIsChargedOnceEvenIfAPollOmitsIt) {
  auto site = with_fairshare("");
  const auto job = site.running("node1/0", 1h);
  const auto report = [&](std::optional<Seconds> cpu_time) {
    site.advance(100s);
    site.job(job).used.cpu_time = cpu_time;
    site.pass();
    return charged(site.state(), "alice");
  };
  EXPECT_DOUBLE_EQ(report(100s), 100);
  site.reconfigure("FSPOLICY UTILIZEDPS\nFSINTERVAL 1:00:00");
  EXPECT_DOUBLE_EQ(report(200s), 200);
  EXPECT_DOUBLE_EQ(report(std::nullopt), 200);
  EXPECT_DOUBLE_EQ(report(400s), 400);
}

}  // namespace
}  // namespace lanai::test
