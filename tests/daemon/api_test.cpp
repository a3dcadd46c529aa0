#include "daemon/api.hpp"

#include "daemon/job_expression.hpp"
#include "daemon/takeover.hpp"
#include "explain/json.hpp"
#include "support/files.hpp"
#include "support/rig.hpp"

namespace lanai::test {
namespace {

class ApiTest : public testing::Test {
 protected:
  ApiTest() {
    rig.submit("nodes=1:ppn=4");
    rig.submit("nodes=1");
    rig.submit("nodes=1", "euser=bob");
    rig.run(5s);
  }

  ApiResponse get(const std::string& user, const std::string& path) { return api.handle({user, "GET", path}); }
  ApiResponse hold(const std::string& user, const std::string& kind, const std::string& jobs) {
    return api.handle({user, "POST", "/v1/holds", {}, to_json(HoldRequest{"set", {kind}, {jobs}})});
  }
  std::vector<std::string> holds(const std::string& id) {
    return from_json<Answer<JobDetail>>(get("boss", "/v1/jobs/" + id).body).report.holds;
  }

  Rig rig{"ADMIN1 boss\nADMIN2 operator\nADMIN3 helper", 1};
  Api api{rig.board,
          {.clock = [this] { return rig.now(); },
           .wake = [this] { rig.loop->wake(rig.now()); },
           .look =
               [this] {
                 rig.loop->look();
                 rig.run(50ms);
               },
           .change_holds = [this](const auto& change,
                                  auto jobs) { return rig.loop->change_holds(change, jobs, rig.now()); },
           .amend = [this](const Amendment& amendment) { return rig.loop->amend(amendment, rig.now()); },
           .log = [this](const std::string& deed) { rig.log += deed; }},
          "daemon"};
};

TEST_F(ApiTest, AnyoneListsButOnlyOwnersAndAdministratorsInspect) {
  EXPECT_EQ(get("eve", "/v1/jobs").status, 200U);
  for (const auto* user : {"alice", "boss", "operator", "helper"})
    EXPECT_EQ(get(user, "/v1/jobs/2").status, 200U) << user;
  for (const auto* user : {"bob", "root", "daemon"}) EXPECT_EQ(get(user, "/v1/jobs/2").status, 403U) << user;
}

TEST_F(ApiTest, OnlyManagersSetPrioritiesAndReservations) {
  const auto post = [&](const std::string& user, const std::string& path, const std::string& body) {
    return api.handle({user, "POST", path, {}, body}).status;
  };
  for (const auto& [path, body] : {std::pair{"/v1/priorities", R"({"priority": 5, "relative": false, "jobs": ["2"]})"},
                                   {"/v1/reservations", R"({"nodes": "ALL", "name": "maint"})"},
                                   {"/v1/reservations/release", R"({"reservations": ["maint.0"]})"}}) {
    for (const auto* user : {"alice", "helper"}) EXPECT_EQ(post(user, path, body), 403U) << path;
    rig.disk_full = true;
    EXPECT_EQ(post("operator", path, body), 503U) << path;
    rig.disk_full = false;
    EXPECT_EQ(post("operator", path, body), 200U) << path;
  }
  EXPECT_THAT(rig.log, AllOf(HasSubstr("operator set the system priority 5 on: 2"),
                             HasSubstr("operator released reservation maint.0")));
  EXPECT_EQ(post("boss", "/v1/reservations", R"({"nodes": "ALL", "ends": 5})"), 400U);
  EXPECT_EQ(post("boss", "/v1/priorities", R"({"priority": 1001, "relative": false, "jobs": ["2"]})"), 400U);
}

TEST_F(ApiTest, WhereAnyoneMayReserveEachReleasesOnlyTheirOwn) {
  rig.loop->reconfigure(config_of("ADMIN1 boss\nRESCTLPOLICY ANY"), rig.now());
  EXPECT_EQ(api.handle({"eve", "POST", "/v1/reservations", {}, R"({"nodes": "ALL", "flags": "OWNERPREEMPT"})"}).status,
            403U);
  EXPECT_EQ(api.handle({"eve", "POST", "/v1/reservations", {}, R"({"nodes": "ALL", "users": "eve"})"}).status, 200U);
  for (const auto& [user, status] : {std::pair{"bob", 403U}, {"eve", 200U}}) {
    EXPECT_EQ(api.handle({user, "POST", "/v1/reservations/release", {}, R"({"reservations": ["eve.0"]})"}).status,
              status);
  }
}

TEST_F(ApiTest, OwnersChangeOnlyTheirOwnUserHolds) {
  EXPECT_EQ(hold("bob", "user", "2").status, 403U);
  EXPECT_EQ(hold("bob", "batch", "3").status, 403U);
  EXPECT_EQ(hold("bob", "all", "3").status, 403U);
  EXPECT_EQ(hold("helper", "user", "3").status, 403U);
  EXPECT_EQ(hold("bob", "user", "ALL").status, 200U);
  EXPECT_THAT(holds("2"), IsEmpty());
  EXPECT_EQ(hold("operator", "system", "3").status, 200U);
  EXPECT_THAT(holds("3"), ElementsAre("system", "user"));
}

TEST_F(ApiTest, AnUnknownJobInAListChangesNothing) {
  EXPECT_THAT(hold("boss", "user", "2,99").body, HasSubstr("99 matches no job"));
  EXPECT_THAT(holds("2"), IsEmpty());
}

TEST_F(ApiTest, HoldingARunningJobSaysThatItGoesOn) {
  EXPECT_THAT(hold("boss", "user", "1").body, HasSubstr("started already"));
}

TEST_F(ApiTest, AJobSubmittedAMomentAgoCanBeHeldBeforeItStarts) {
  rig.loop->reconfigure(config_of("ADMIN1 boss\nJOBAGGREGATIONTIME 10"), rig.now());
  rig.run(1s);
  const auto job = rig.submit("nodes=1");
  rig.loop->wake(rig.now());
  EXPECT_EQ(hold("alice", "user", job).status, 200U);
  EXPECT_THAT(holds(job), ElementsAre("user"));
}

TEST_F(ApiTest, AHoldThatIsShownBeforeTheNextPollCanBeReleased) {
  const auto job = rig.submit("nodes=1:ppn=2+2:ppn=1");
  EXPECT_THAT(holds(job), ElementsAre("batch"));
  rig.change_holds(job, true);
  EXPECT_THAT(holds(job), IsEmpty());
}

TEST_F(ApiTest, AnOwnersPlainReleaseLiftsAUserHoldAndNoMore) {
  const auto release = [&] {
    return api.handle({"bob", "POST", "/v1/holds", {}, to_json(HoldRequest{"release", {"all"}, {"3"}})}).status;
  };
  hold("bob", "user", "3");
  EXPECT_EQ(release(), 200U);
  hold("boss", "batch", "3");
  EXPECT_EQ(release(), 403U);
  EXPECT_THAT(holds("3"), ElementsAre("batch"));
}

TEST_F(ApiTest, WhileTheServerFailsTheOldViewIsShownWithItsAgeAndHoldsStillWork) {
  rig.answer = [](const Call&) { return Outcome{.fault = "no answer in time"}; };
  rig.run(100s);
  const auto answer = from_json<Answer<QueueReport>>(get("eve", "/v1/jobs").body);
  EXPECT_EQ(answer.report.jobs.size(), 3U);
  EXPECT_THAT(answer.circumstances.notices,
              ElementsAre(AllOf(HasSubstr("103 seconds old"), HasSubstr("no answer in time"))));
  EXPECT_EQ(hold("boss", "batch", "2").status, 200U);
  EXPECT_THAT(holds("2"), ElementsAre("batch"));

  rig.restart();
  rig.run(1s);
  EXPECT_EQ(get("eve", "/v1/jobs").status, 503U);
}

TEST_F(ApiTest, MistakesGetTheirStatus) {
  EXPECT_EQ(get("boss", "/v2/jobs").status, 404U);
  EXPECT_EQ(get("boss", "/v1/holds").status, 405U);
  EXPECT_EQ(api.handle({"boss", "GET", "/v1/jobs", {{"usr", "bob"}}}).status, 400U);
  EXPECT_EQ(hold("boss", "defer", "2").status, 400U);
  EXPECT_THAT(hold("boss", "user", "2[").body, HasSubstr("not a valid pattern"));
}

TEST(JobExpression, AnIdThatExistsWinsOverAPattern) {
  Snapshot::Jobs jobs;
  for (const auto* id :
       {"12[3].head", "12[4].head", "123.head", "125.head", "37.head.example.org", "38.head", "3.head"}) {
    jobs.push_back(std::make_shared<const Job>(job_of(id, "")));
  }
  const Snapshot cluster{std::make_shared<const NodeList>(std::vector<Node>{}), {}, jobs};
  const auto select = [&](std::string_view expression) { return select_jobs(cluster, expression, false).jobs; };
  EXPECT_THAT(select("12[3]"), ElementsAre(0));
  EXPECT_THAT(select("12\\[3\\]"), ElementsAre(0));
  EXPECT_THAT(select("12[5]"), IsEmpty());
  EXPECT_THAT(select("12[35]"), IsEmpty());
  EXPECT_THAT(select("12[3-5]"), ElementsAre(2, 3));
  EXPECT_THAT(select("12[].head"), ElementsAre(0, 1));
  EXPECT_THAT(select("37.head,38"), ElementsAre(4, 5));
  EXPECT_THAT(select("3[78]"), ElementsAre(4, 5));
  EXPECT_THAT(select("38.elsewhere"), IsEmpty());
  EXPECT_THAT(select("2"), IsEmpty());
  EXPECT_THAT(select_jobs(cluster, "25", true).jobs, ElementsAre(3));
  EXPECT_EQ(select("ALL").size(), 7U);
}

TEST(Takeover, FindsMauisHoldsAndComingReservationsButNotItsDeferrals) {
  const auto saved = read_file(fixture("maui/maui.ck"), 1U << 20U);
  EXPECT_THAT(unenforced_state(saved, "maui.ck", from_epoch(1798400000)),
              ElementsAre("maui.ck:2: Maui's hold on job 38 is not taken over", HasSubstr("reservation rack.0"),
                          HasSubstr("reservation SYSTEM.0")));
  EXPECT_THAT(unenforced_state(R"(JOB 44 1798194977 <job Hold="16"></job>)", "maui.ck", epoch), IsEmpty());
}

}  // namespace
}  // namespace lanai::test
