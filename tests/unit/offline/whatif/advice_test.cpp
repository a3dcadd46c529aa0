// Tests `lanai whatif` and the start estimate for a job that has not been submitted, through the daemon's API.
#include <ranges>

#include "protocol/advice_report.hpp"
#include "support/api_rig.hpp"

namespace lanai::test {
namespace {

// Job 1 fills node1 for an hour and job 2 fills node2 for two. Job 3 waits for both nodes. Behind it are two jobs of
// bob's: job 4 is long and job 5 is short.
class Advice : public testing::Test {
 public:
  Advice() {
    rig.submit("nodes=node1:ppn=4,walltime=3600");
    rig.submit("nodes=node2:ppn=4,walltime=7200");
    rig.run(5s);
    rig.submit("nodes=2:ppn=4,walltime=3600");
    rig.submit("nodes=1:ppn=4,walltime=10800", "euser=bob Job_Owner=bob@head");
    rig.submit("nodes=1:ppn=4,walltime=600", "euser=bob Job_Owner=bob@head");
    rig.loop->wake(rig.now());
    rig.run(2s);
  }

  [[nodiscard]] WhatIfReport what_if(const WhatIfRequest& request) const {
    const auto response = rig.post("helper", "/v1/whatif", to_json(request));
    EXPECT_EQ(response.status, Http::ok) << response.text();
    return from_json<Answer<WhatIfReport>>(response.text()).report;
  }
  // For each job whose start moves, "ID MINUTES" or "ID never".
  [[nodiscard]] std::vector<std::string> shifts(const WhatIfRequest& request) const {
    std::vector<std::string> words;
    for (const auto& job : what_if(request).jobs)
      words.push_back(job.id + " " + (job.new_start ? std::to_string(job.shift / 60) : "never"));
    return words;
  }
  [[nodiscard]] RequestOutlook outlook(const std::string& resources) const {
    return rig.report<RequestOutlook>("/v1/outlook", {{"resources", resources}});
  }

  ApiRig rig{"", 2};
};

TEST_F(Advice, WhatIfSaysWhoseStartsAPolicyMovesAndChangesNothing) {
  const auto before = std::pair{rig.stored.jobs, rig.calls.size()};
  EXPECT_THAT(shifts({.lines = {"DEFERCOUNT 3"}}), IsEmpty());
  EXPECT_THAT(shifts({.lines = {"BACKFILLPOLICY NONE"}}), ElementsAre("5 120"));
  const auto report = what_if({.lines = {"USERWEIGHT 1", "USERCFG[bob] PRIORITY=9999"}});
  EXPECT_TRUE(report.is_whole);
  ASSERT_EQ(report.users.size(), 2);
  EXPECT_EQ(std::tuple(report.users[0].user, report.users[0].later, report.users[0].worst_shift),
            std::tuple("alice", 1, 7200));
  EXPECT_EQ(std::tuple(report.users[1].user, report.users[1].sooner, report.users[1].later), std::tuple("bob", 1, 1));
  EXPECT_EQ(std::pair(rig.stored.jobs, rig.calls.size()), before);
  EXPECT_EQ(rig.post("alice", "/v1/whatif", "{}").status, Http::forbidden);
}

TEST_F(Advice, WhatIfPredictsTheStartsThatTheDaemonThenMakes) {
  const auto report = what_if({.maintenance = "ALL", .start = to_epoch(epoch + 150min), .end = to_epoch(epoch + 4h)});
  ASSERT_EQ(report.jobs.size(), 2);
  EXPECT_THAT(report.interrupted, IsEmpty());
  rig.post("boss", "/v1/reservations",
           to_json(ReservationRequest{"ALL", to_epoch(epoch + 150min), to_epoch(epoch + 4h)}));
  for (const auto& job : report.jobs | std::views::reverse) {
    rig.run(from_epoch(job.new_start.value()) + 2min - rig.now().wall);
    EXPECT_THAT(to_epoch(rig.job(job.id).started.value()) - *job.new_start, AllOf(testing::Ge(0), testing::Le(120)))
        << job.id;
  }
}

TEST_F(Advice, AnOutageRequeuesWhatRunsOnItsNodes) {
  const auto report = what_if({.down = "node2", .start = to_epoch(epoch + 30min), .end = to_epoch(epoch + 10h)});
  ASSERT_EQ(report.interrupted.size(), 1);
  EXPECT_EQ(std::tuple(report.interrupted[0].id, report.interrupted[0].fate), std::tuple("2", "requeued"));
  EXPECT_EQ(std::tuple(report.jobs.front().id, report.jobs.front().new_start), std::tuple("3", to_epoch(epoch + 12h)));
  EXPECT_EQ(report.interrupted[0].restart, to_epoch(epoch + 10h));
  const auto permanent = what_if({.down = "node2"});
  EXPECT_EQ(std::tuple(permanent.all.never, permanent.users.front().user, permanent.users.front().mean_shift),
            std::tuple(1, "alice", 0));
  EXPECT_EQ(permanent.interrupted.at(0).restart, std::nullopt);
  EXPECT_EQ(shifts({.down = "node2"}).front(), "3 never");
  EXPECT_THAT(rig.post("boss", "/v1/whatif", R"({"down": "node9"})").text(), HasSubstr("matches no node"));
}

TEST_F(Advice, ARequestIsToldWhatWouldStartSooner) {
  rig.post("boss", "/v1/cancellations", R"({"jobs": ["1", "5"]})");
  rig.run(2s);
  const auto now = to_epoch(rig.publisher.get().view->plan().now);
  EXPECT_EQ(outlook("nodes=1:ppn=4,walltime=1:00:00").estimate.start, now);
  const auto long_one = outlook("nodes=1:ppn=4,walltime=8:00:00");
  EXPECT_EQ(long_one.estimate.start, to_epoch(epoch + 3h));
  ASSERT_EQ(long_one.sooner.size(), 1);
  EXPECT_EQ(std::tuple(long_one.sooner[0].change, long_one.sooner[0].start), std::tuple("walltime=1:59:00", now));
  const auto wide = outlook("nodes=3:ppn=4,walltime=1:00:00");
  EXPECT_EQ(std::tuple(wide.estimate.basis, wide.sooner.at(0).change), std::tuple("impossible", "1 node"));
  EXPECT_EQ(outlook("select=1:ncpus=4,walltime=8:00:00").estimate.start, long_one.estimate.start);
}

}  // namespace
}  // namespace lanai::test
