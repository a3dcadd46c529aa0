#include "sched/policy/class_choice.hpp"

#include "support/site.hpp"

namespace lanai::test {
namespace {

// The class chosen for a job that suits both queues, while another job of its owner runs in `fast`.
std::string class_chosen(std::string_view policy, std::string_view resources) {
  auto job = job_of("2", resources, "queue=");
  job.request.constraints.edit().queues = {{Name{"fast"}, {Name{"node1"}}}, {Name{"slow"}, {Name{"node2"}}}};
  const auto running = job_of("1", "nodes=1,walltime=60", "queue=fast job_state=R exec_host=node1/0");
  const auto cluster = std::make_shared<const Snapshot>(
      std::make_shared<const NodeList>(std::vector<Node>{}), std::vector<Queue>{},
      Snapshot::Jobs{std::make_shared<const Job>(running), std::make_shared<const Job>(job)});
  const auto chosen = with_chosen_classes(cluster, *config_of(policy), epoch);
  return chosen->job(1).credentials.queue.str();
}

TEST(ClassChoice, IsTheFirstQueueWhoseLimitsLetTheJobStart) {
  EXPECT_EQ(class_chosen("CLASSCFG[fast] MAXJOB=2", "nodes=1,walltime=60"), "fast");
  EXPECT_EQ(class_chosen("CLASSCFG[fast] MAXJOB=1", "nodes=1,walltime=60"), "slow");
  EXPECT_EQ(class_chosen("CLASSCFG[fast] MAXJOB=1\nCLASSCFG[slow] MAX.WCLIMIT=30", "nodes=1,walltime=60"), "fast");
  EXPECT_EQ(class_chosen("", "nodes=1,walltime=60"), "");
}

}  // namespace
}  // namespace lanai::test
