#include "config/loader.hpp"
#include "explain/wording/why.hpp"
#include "support/rig.hpp"

namespace lanai::test {
namespace {

const std::string two_managers = "RMCFG[a] TYPE=PBS HOST=a\nRMCFG[b.example.org] TYPE=PBS HOST=b\nRMPOLLINTERVAL 10\n";

const Job& job_in_view(const Rig& rig, const std::string& id) {
  const auto& cluster = rig.publisher.get().view->cluster();
  return cluster.job(cluster.find_job(id).value());
}

TEST(SeveralManagers, OneLimitHoldsAcrossThemInOrderOfPriority) {
  Rig rig{two_managers + "USERCFG[alice] MAXJOB=1", 1};
  rig.run(1s);
  const auto earlier = rig.submit_to_other("nodes=1,walltime=600");
  rig.run(15s);
  const auto later = rig.submit("nodes=1,walltime=600");
  const auto last = rig.submit_to_other("nodes=1,walltime=600");
  rig.run(1min);
  EXPECT_EQ(job_in_view(rig, earlier).allocation.at(0).node.view(), "other1");
  EXPECT_EQ(rig.job(later).state, JobState::queued);
  rig.run(10min);
  EXPECT_EQ(rig.job(later).allocation.at(0).node.view(), "node1");
  EXPECT_EQ(job_in_view(rig, last).state, JobState::queued);
}

TEST(SeveralManagers, JobsOfOneThatIsDownKeepNobodyWaitingAndLoseNothing) {
  Rig rig{two_managers + "USERCFG[alice] MAXJOB=2", 1};
  const auto running = rig.submit_to_other("nodes=1:ppn=4,walltime=3600");
  const auto waiting = rig.submit_to_other("nodes=1,walltime=600");
  rig.run(15s);
  rig.other_is_down = true;
  rig.run(15s);
  const auto own = rig.submit("nodes=1,walltime=600");
  rig.run(15s);
  EXPECT_EQ(rig.job(own).state, JobState::running);
  const auto view = rig.publisher.get().view;
  EXPECT_THAT(why(*view, view->cluster().find_job(waiting).value()), HasSubstr("b.example.org, does not answer"));
  EXPECT_LT(rig.count<PollCluster>(), 15);

  rig.restart();
  rig.run(1min);
  EXPECT_TRUE(rig.stored.accounts.runs.contains(running));
  EXPECT_TRUE(rig.stored.jobs.at(running)->start.has_value());
  rig.other_is_down = false;
  rig.run(1h);
  EXPECT_EQ(job_in_view(rig, waiting).state, JobState::running);
}

TEST(SeveralManagers, EachIsChargedForTheTimeThatTheDaemonWasDownWhicheverIsReadFirst) {
  Rig rig{two_managers + "FSPOLICY DEDICATEDPS", 1};
  rig.submit("nodes=1,walltime=36000");
  rig.submit_to_other("nodes=1:ppn=2,walltime=36000");
  rig.run(1min);
  rig.elapsed += 1h;
  rig.restart();
  rig.run(1min);
  double used = 0;
  for (const auto& slice : rig.stored.accounts.usage.at({CredentialKind::user, Name{"alice"}})) used += slice.amount;
  EXPECT_NEAR(used, 3 * 3720, 60);
}

TEST(SeveralManagers, ALaterLineThatCannotBeUsedIsSaidToBeUnsafe) {
  for (const auto* later : {"RMCFG[b] TIMEOUT=90", "RMCFG[b] TYPE=PBS", "RMCFG[b/c] TYPE=SGE"}) {
    const auto [config, diagnostics] = parse_config(std::string{"RMCFG[a] TYPE=PBS\n"} + later, "maui.cfg");
    EXPECT_EQ(config.managers.size(), 1U) << later;
    EXPECT_TRUE(diagnostics.at(0).unsafe) << later;
  }
}

TEST(JobIds, OnlyAServerIsLeftOut) {
  for (const auto& [whole, brief] : {std::pair{"12.head.org", "12"},
                                     {"12[3].10.0.0.1", "12[3]"},
                                     {"b:12.n1", "b:12"},
                                     {"head.12.0", "head.12.0"},
                                     {"b:head.12.0", "b:head.12.0"},
                                     {"b:12.10.0.0.1", "b:12"}}) {
    EXPECT_EQ(short_job_id(whole), brief);
  }
}

}  // namespace
}  // namespace lanai::test
