#include "offline/whatif/delivered_service.hpp"

#include "support/site.hpp"

namespace lanai::test {
namespace {

// Alice and bob each submit a job of an hour on `procs` of 100 processors every hour, for 40 hours.
advise::DeliveredService service(std::string_view config, Amount procs, Seconds bobs_wait) {
  std::vector<simulate::JobOutcome> outcomes;
  for (auto time = epoch; time <= epoch + 40h; time += 1h) {
    for (const auto& [user, wait] : {std::pair{"alice", 0s}, std::pair{"bob", bobs_wait}})
      outcomes.push_back(
          {.submitted = time, .started = time + wait, .run = 1h, .procs = procs, .granted = {Name{user}}});
  }
  return {outcomes, *config_of(config), simulate::pool_of(100, "the test")};
}

std::string objection(std::string_view config, Amount procs, Seconds wait, Seconds new_wait) {
  return advise::exceeded_tolerance(service(config, procs, wait), service(config, procs, new_wait));
}

TEST(DeliveredService, SharesMayMoveALittleAndOnlyCountIfTheyHaveAWeight) {
  const std::string fairshare = "FSPOLICY DEDICATEDPS\nFSUSERWEIGHT 1";
  EXPECT_EQ(objection(fairshare, 1, 0h, 1h), "");
  EXPECT_THAT(objection(fairshare, 1, 0h, 10h), HasSubstr("would have moved by 12.5 points"));
  EXPECT_EQ(objection("", 1, 0h, 10h), "");
}

TEST(DeliveredService, WideJobsMayWaitATenthLonger) {
  EXPECT_EQ(objection("", 25, 100min, 109min), "");
  EXPECT_THAT(objection("", 25, 100min, 112min), HasSubstr("wide jobs would have grown from 00:50:00 to 00:56:00"));
  EXPECT_EQ(objection("", 24, 100min, 200min), "");
}

TEST(DeliveredService, AGainOfWideJobsDoesNotHideALossOfTheWidest) {
  auto proposed = service("", 50, 200min);
  proposed.wide = {};
  EXPECT_THAT(advise::exceeded_tolerance(service("", 50, 100min), proposed),
              HasSubstr("jobs on half the cluster or more"));
}

TEST(DeliveredService, ACredentialWithAPriorityMayWaitATenthLonger) {
  EXPECT_THAT(objection("USERWEIGHT 1\nUSERCFG[bob] PRIORITY=5", 1, 30min, 40min),
              HasSubstr("the mean wait of user bob"));
  EXPECT_EQ(objection("USERWEIGHT 1\nUSERCFG[alice] PRIORITY=5", 1, 30min, 40min), "");
}

}  // namespace
}  // namespace lanai::test
