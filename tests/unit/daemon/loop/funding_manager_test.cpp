#include "daemon/loop/funding_manager.hpp"

#include "support/fake_allocation_manager.hpp"
#include "unit/daemon/loop/loop_parts.hpp"

namespace lanai::test {
namespace {

// One waiting job, and an allocation manager.
struct FundingParts : LoopParts {
  explicit FundingParts(const std::string& options = "", std::string_view job_attributes = "")
      : LoopParts{"AMCFG[b] TYPE=FILE " + options} {
    submit("nodes=1,walltime=600", job_attributes);
  }
  // How many starts of a pass have their funds.
  std::size_t funded_starts() {
    const auto view = look();
    auto plan = cluster.plan(now().wall);
    funding.withhold_unfunded(plan, view->inventory(), now().steady);
    return plan.starts.size();
  }
  FundingManager::ManagersToPoll answer() {
    return funding.complete(perform(allocation_manager, funding.next(now()).value()), now());
  }

  FakeAllocationManager allocation_manager;
  FundingManager funding{context, cluster};
};

TEST(FundingManager, WithholdsAStartUntilItsLienIsGrantedAndThenAsksForAPoll) {
  FundingParts parts;
  EXPECT_EQ(parts.funded_starts(), 0);
  EXPECT_THAT(parts.answer(), ElementsAre(0));
  EXPECT_EQ(parts.funded_starts(), 1);
  EXPECT_EQ(parts.funding.due(), SteadyTime::max());
}

TEST(FundingManager, RecordsADenialInTheJobsRecord) {
  FundingParts parts{"", "Account_Name=poor"};
  parts.funded_starts();
  parts.answer();
  EXPECT_EQ(parts.stored_record("1").funding->denial.value().needed, 600);
}

TEST(FundingManager, MakesNoCallThatItCannotRecordFirst) {
  FundingParts parts;
  parts.funded_starts();
  parts.store.disk_full = true;
  EXPECT_FALSE(parts.funding.next(parts.now()));
}

TEST(FundingManager, LetsJobsStartDuringAnOutageOnlyUnderJfactionNone) {
  for (const bool starts_anyway : {false, true}) {
    FundingParts parts{starts_anyway ? "JFACTION=NONE" : "JFACTION=DEFER"};
    parts.funded_starts();
    ASSERT_TRUE(parts.funding.next(parts.now()));
    parts.funding.complete({.fault = "it is down"}, parts.now());
    EXPECT_EQ(parts.funding.report().fault, "it is down");
    EXPECT_EQ(parts.funded_starts(), starts_anyway ? 1 : 0);
  }
}

}  // namespace
}  // namespace lanai::test
