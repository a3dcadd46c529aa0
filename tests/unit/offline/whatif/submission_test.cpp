#include "offline/whatif/submission.hpp"

#include "base/error.hpp"
#include "common/admission_rules.hpp"
#include "support/site.hpp"

namespace lanai::test {
namespace {

using enum AdmissionRules::Server;

// The default queue routes to `staff`, `short` and `long`, in that order.
struct RoutingServer {
  explicit RoutingServer(AdmissionRules::Server kind) : server{kind} {
    set("", "default_queue=entry resources_default.walltime=00:30:00 resources_max.mem=8gb");
    set("entry", "queue_type=Route enabled=True route_destinations=staff,short,long");
    set("staff", "queue_type=Execution enabled=True acl_user_enable=True acl_users=-mallory,-bob@elsewhere,bob@head");
    set("short", "queue_type=Execution enabled=True from_route_only=True resources_max.walltime=02:00:00");
    set("long", "queue_type=Execution enabled=True resources_min.walltime=01:00:00 resources_max.nodect=2");
  }
  void set(std::string_view queue, std::string_view attributes) {
    rules.push_back(
        rm::admission_rules_of(server, Name{queue}, record_of(queue.empty() ? "head.example.org" : queue, attributes)));
  }
  [[nodiscard]] advise::AdmittedJob admit(std::string_view resources, std::string_view queue = "",
                                          std::string_view user = "alice") const {
    return advise::Submission{resources, {.user = Name{user}, .queue = Name{queue}}, {"hpc"}, rules, epoch}.admit();
  }
  // The job's queue, or why the server would refuse it.
  [[nodiscard]] std::string outcome(std::string_view resources, std::string_view queue = "",
                                    std::string_view user = "alice") const {
    try {
      return admit(resources, queue, user).job.credentials.queue.str();
    } catch (const Error& error) {
      return error.what();
    }
  }

  AdmissionRules::Server server;
  std::vector<AdmissionRules> rules;
};

TEST(Submission, GoesToTheFirstDestinationThatAcceptsIt) {
  for (const auto kind : {torque, openpbs}) {
    const RoutingServer server{kind};
    EXPECT_EQ(server.outcome("nodes=1,walltime=2:00:00"), "short");
    EXPECT_EQ(server.outcome("nodes=1,walltime=2:00:01"), "long");
    EXPECT_EQ(server.outcome("nodes=1,walltime=2:00:01", "", "bob"), "staff");
    EXPECT_THAT(server.outcome("nodes=3,walltime=9:00:00"),
                HasSubstr("staff is closed to alice; short allows a walltime of at most 02:00:00; long allows a nodect "
                          "of at most 2"));
    EXPECT_THAT(server.outcome("nodes=1", "short"), HasSubstr("short takes jobs only from a routing queue"));
    EXPECT_THAT(server.outcome("walltime=600", "long"), HasSubstr("long needs a walltime of at least 01:00:00"));
    EXPECT_THAT(server.outcome("mem=9gb"), HasSubstr("entry allows a mem of at most 8gb"));
  }
}

TEST(Submission, IsRoutedAgainAfterAChange) {
  const RoutingServer server{torque};
  const advise::Submission submission{"walltime=9:00:00", {.user = Name{"alice"}}, {}, server.rules, epoch};
  EXPECT_EQ(submission.admit([](Job& job) { job.walltime = 1h; }).job.credentials.queue.view(), "short");
}

TEST(Submission, GetsTorquesDefaultSizeOnlyIfItNamesNone) {
  RoutingServer server{torque};
  server.set("short", "resources_default.nodes=2:ppn=4");
  EXPECT_THAT(server.admit("mem=1gb").defaults, ElementsAre("nodes=2:ppn=4", "walltime=00:30:00"));
  EXPECT_EQ(server.admit("mem=1gb").job.procs(), 8);
  EXPECT_EQ(server.admit("procs=3").job.procs(), 3);
  EXPECT_EQ(server.admit("procs=3").job.walltime, 30min);
}

TEST(Submission, GetsOpenPbssDefaultChunkAndItsMaximumAsADefault) {
  RoutingServer server{openpbs};
  server.set("short", "default_chunk.ncpus=4 resources_max.ncpus=8");
  server.set("", "resources_default.ncpus=1");
  EXPECT_EQ(server.admit("select=1").job.procs(), 4);
  EXPECT_THAT(server.outcome("select=2:mem=5gb"), HasSubstr("allows a mem of at most 8gb"));
  EXPECT_THAT(server.admit("select=2").defaults, testing::Contains("mem=8gb"));
  EXPECT_THAT(server.outcome("select=3"), HasSubstr("short allows a ncpus of at most 8"));
}

TEST(Submission, GetsOpenPbssDefaultSelectOrElseKeepsItsOlderForm) {
  RoutingServer server{openpbs};
  server.set("short", "resources_default.select=2:ncpus=4 resources_default.ncpus=1");
  EXPECT_EQ(server.admit("walltime=600").job.procs(), 8);
  EXPECT_THAT(server.outcome("place=scatter"), HasSubstr("place needs a select"));
  server.set("long", "resources_default.ncpus=1");
  EXPECT_EQ(server.admit("ncpus=2,host=n7,walltime=9:00:00").job.request.groups.at(0).host.view(), "n7");
  EXPECT_THAT(server.admit("nodes=2:ppn=2,walltime=9:00:00").defaults, Not(testing::Contains("ncpus=1")));
}

TEST(Submission, CountsSecondaryGroupsWhereTheServerDoes) {
  for (const auto kind : {torque, openpbs}) {
    RoutingServer server{kind};
    server.set("long", "acl_group_enable=True acl_groups=hpc");
    EXPECT_THAT(server.outcome("walltime=9:00:00"), HasSubstr(kind == torque ? "long is closed to alice" : "long"));
    server.set("long", kind == torque ? "acl_group_sloppy=True" : "");
    EXPECT_EQ(server.outcome("walltime=9:00:00"), "long");
  }
}

TEST(Submission, TellsARouteToAnotherServerFromOneToItsOwn) {
  RoutingServer server{torque};
  server.set("here", "queue_type=Route enabled=True route_destinations=short@head:15001");
  server.set("away", "queue_type=Route enabled=True route_destinations=short@other");
  EXPECT_EQ(server.outcome("nodes=1", "here"), "short");
  EXPECT_THAT(server.outcome("nodes=1", "away"), HasSubstr("short@other, on another server"));
}

TEST(Submission, EndsARoutingLoop) {
  RoutingServer server{torque};
  server.set("loop", "queue_type=Route enabled=True route_destinations=loop");
  EXPECT_THAT(server.outcome("nodes=1", "loop"), HasSubstr("in a circle"));
}

}  // namespace
}  // namespace lanai::test
