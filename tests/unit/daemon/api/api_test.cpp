#include "daemon/api/api.hpp"

#include "daemon/api/job_expression.hpp"
#include "protocol/json.hpp"
#include "support/api_rig.hpp"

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
    return from_json<Answer<JobDetail>>(get("boss", "/v1/jobs/" + id).text()).report.holds;
  }

  ApiRig rig;
  Api& api = rig.api;
};

TEST_F(ApiTest, AnyoneListsButOnlyOwnersAndAdministratorsInspect) {
  EXPECT_EQ(get("eve", "/v1/jobs").status, Http::ok);
  for (const auto* user : {"alice", "boss", "operator", "helper"})
    EXPECT_EQ(get(user, "/v1/jobs/2").status, Http::ok) << user;
  for (const auto* user : {"bob", "root", "daemon"}) EXPECT_EQ(get(user, "/v1/jobs/2").status, Http::forbidden) << user;
}

TEST_F(ApiTest, OnlyManagersSetPrioritiesAndReservations) {
  const auto post = [&](const std::string& user, const std::string& path, const std::string& body) {
    return api.handle({user, "POST", path, {}, body}).status;
  };
  for (const auto& [path, body] : {std::pair{"/v1/priorities", R"({"priority": 5, "relative": false, "jobs": ["2"]})"},
                                   {"/v1/reservations", R"({"nodes": "ALL", "name": "maint"})"},
                                   {"/v1/reservations/release", R"({"reservations": ["maint.0"]})"}}) {
    for (const auto* user : {"alice", "helper"}) EXPECT_EQ(post(user, path, body), Http::forbidden) << path;
    rig.disk_full = true;
    EXPECT_EQ(post("operator", path, body), Http::unavailable) << path;
    rig.disk_full = false;
    EXPECT_EQ(post("operator", path, body), Http::ok) << path;
  }
  EXPECT_THAT(rig.log, AllOf(HasSubstr("operator set the system priority 5 on: 2"),
                             HasSubstr("operator released reservation maint.0")));
  EXPECT_EQ(post("boss", "/v1/reservations", R"({"nodes": "ALL", "ends": 5})"), Http::bad_request);
  EXPECT_EQ(post("boss", "/v1/priorities", R"({"priority": 1001, "relative": false, "jobs": ["2"]})"),
            Http::bad_request);
}

TEST_F(ApiTest, WhereAnyoneMayReserveEachReleasesOnlyTheirOwn) {
  rig.loop->reconfigure(config_of("ADMIN1 boss\nRESCTLPOLICY ANY"), rig.now());
  EXPECT_EQ(api.handle({"eve", "POST", "/v1/reservations", {}, R"({"nodes": "ALL", "flags": "OWNERPREEMPT"})"}).status,
            Http::forbidden);
  EXPECT_EQ(api.handle({"eve", "POST", "/v1/reservations", {}, R"({"nodes": "ALL", "users": "eve"})"}).status,
            Http::ok);
  for (const auto& [user, status] : {std::pair{"bob", Http::forbidden}, {"eve", Http::ok}}) {
    EXPECT_EQ(api.handle({user, "POST", "/v1/reservations/release", {}, R"({"reservations": ["eve.0"]})"}).status,
              status);
  }
}

TEST_F(ApiTest, OwnersChangeOnlyTheirOwnUserHolds) {
  EXPECT_EQ(hold("bob", "user", "2").status, Http::forbidden);
  EXPECT_EQ(hold("bob", "batch", "3").status, Http::forbidden);
  EXPECT_EQ(hold("bob", "all", "3").status, Http::forbidden);
  EXPECT_EQ(hold("helper", "user", "3").status, Http::forbidden);
  EXPECT_EQ(hold("bob", "user", "ALL").status, Http::ok);
  EXPECT_THAT(holds("2"), IsEmpty());
  EXPECT_EQ(hold("operator", "system", "3").status, Http::ok);
  EXPECT_THAT(holds("3"), ElementsAre("system", "user"));
}

TEST_F(ApiTest, AnUnknownJobInAListChangesNothing) {
  EXPECT_THAT(hold("boss", "user", "2,99").text(), HasSubstr("99 matches no job"));
  EXPECT_THAT(holds("2"), IsEmpty());
}

TEST_F(ApiTest, HoldingARunningJobSaysThatItGoesOn) {
  EXPECT_THAT(hold("boss", "user", "1").text(), HasSubstr("started already"));
}

TEST_F(ApiTest, AJobSubmittedAMomentAgoCanBeHeldBeforeItStarts) {
  rig.loop->reconfigure(config_of("ADMIN1 boss\nJOBAGGREGATIONTIME 10"), rig.now());
  rig.run(1s);
  const auto job = rig.submit("nodes=1");
  rig.loop->wake(rig.now());
  EXPECT_EQ(hold("alice", "user", job).status, Http::ok);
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
  EXPECT_EQ(release(), Http::ok);
  hold("boss", "batch", "3");
  EXPECT_EQ(release(), Http::forbidden);
  EXPECT_THAT(holds("3"), ElementsAre("batch"));
}

TEST_F(ApiTest, WhileTheServerFailsTheOldViewIsShownWithItsAgeAndHoldsStillWork) {
  rig.answer = [](const RmCall&) { return RmOutcome{.fault = "no answer in time"}; };
  rig.run(100s);
  const auto answer = from_json<Answer<QueueReport>>(get("eve", "/v1/jobs").text());
  EXPECT_EQ(answer.report.jobs.size(), 3U);
  EXPECT_THAT(answer.answer_context.notices,
              ElementsAre(AllOf(HasSubstr("103 seconds old"), HasSubstr("no answer in time"))));
  EXPECT_EQ(hold("boss", "batch", "2").status, Http::ok);
  EXPECT_THAT(holds("2"), ElementsAre("batch"));

  rig.restart();
  rig.run(1s);
  EXPECT_EQ(get("eve", "/v1/jobs").status, Http::unavailable);
}

TEST_F(ApiTest, OffTheAdminHostsAdmin1IsOnlyAdmin2) {
  const auto from_afar = [&](const std::string& path, const std::string& body) {
    return api.handle(
        {.user = "boss", .method = "POST", .path = path, .body = body, .host = "10.0.0.9", .from_admin_host = false});
  };
  EXPECT_THAT(from_afar("/v1/scheduler", R"({"action": "stop"})").text(),
              HasSubstr("takes ADMIN1, on one of the ADMINHOSTS"));
  EXPECT_EQ(from_afar("/v1/priorities", to_json(PriorityRequest{5, false, {"2"}})).status, Http::ok);
  EXPECT_THAT(rig.log, HasSubstr("boss@10.0.0.9 set the system priority 5 on: 2"));
}

TEST_F(ApiTest, AnAnonymousCallerOwnsNoJobAndChangesNothing) {
  for (const auto* path :
       {"/v1/jobs", "/v1/counts", "/v1/estimates/2", "/v1/backfill", "/v1/reservations", "/v1/status"})
    EXPECT_EQ(get("", path).status, Http::ok) << path;
  EXPECT_EQ(get("", "/v1/jobs/2").status, Http::unauthenticated);
  EXPECT_EQ(hold("", "user", "2").status, Http::unauthenticated);
}

TEST_F(ApiTest, TheDaemonSendsOnlyTheFieldsAndListsThatAreAskedFor) {
  EXPECT_THAT(rig.get("eve", "/v1/jobs", {{"fields", "user,id,start"}, {"lists", "idle"}, {"user", "bob"}}).text(),
              testing::EndsWith(R"("notices":[],"jobs":[{"user":"bob","id":"3","start":null}]})"));
  EXPECT_THAT(rig.get("eve", "/v1/jobs", {{"fields", "why"}}).text(), HasSubstr("no field 'why'"));
  const auto counts = rig.report<QueueCounts>("/v1/counts");
  EXPECT_EQ(std::tuple(counts.total, value_named(counts.states, "running"), value_named(counts.states, "reserved")),
            std::tuple(3, 1, 1));
}

TEST_F(ApiTest, CallersShareOneReportUntilTheViewChanges) {
  const auto first = get("eve", "/v1/jobs").tail;
  EXPECT_EQ(get("bob", "/v1/jobs").tail, first);
  hold("bob", "user", "3");
  EXPECT_THAT(*get("bob", "/v1/jobs").tail, HasSubstr(R"("holds":["user"])"));
}

TEST_F(ApiTest, StatusAnswersEvenIfTheServerNeverHas) {
  rig.answer = [](const RmCall&) { return RmOutcome{.fault = "connection refused"}; };
  rig.restart();
  rig.run(1s);
  const auto report = rig.report<SchedulerReport>("/v1/scheduler");
  EXPECT_FALSE(report.status.manager_answers);
  EXPECT_EQ(report.failures.at(0).message, "connection refused");
}

TEST_F(ApiTest, MistakesGetTheirStatus) {
  EXPECT_EQ(get("boss", "/v2/jobs").status, Http::not_found);
  EXPECT_EQ(get("boss", "/v1/holds").status, Http::wrong_method);
  EXPECT_EQ(api.handle({"boss", "GET", "/v1/jobs", {{"usr", "bob"}}}).status, Http::bad_request);
  EXPECT_EQ(hold("boss", "defer", "2").status, Http::bad_request);
  EXPECT_THAT(hold("boss", "user", "2[").text(), HasSubstr("not a valid pattern"));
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

}  // namespace
}  // namespace lanai::test
