// LANAI_SEEDS=1-10000 runs those seeds. A single one, LANAI_SEEDS=4711, also prints its trace.
#include "faults/fault_simulation.hpp"

#include "base/os/host.hpp"
#include "common/index_ranges.hpp"
#include "support/time_zone.hpp"

namespace lanai::test {
namespace {

TEST(Faults, NoSeedBreaksAnInvariant) {
  const TimeZone zone;
  const auto chosen = environment("LANAI_SEEDS");
  const auto seeds = read_indexes(chosen.empty() ? "1-100" : chosen);
  for (const auto seed : seeds) {
    const auto report = run_fault_simulation({static_cast<unsigned>(seed)});
    if (seeds.size() == 1) fmt::print("{}", report.trace);
    EXPECT_THAT(report.violations, IsEmpty()) << "LANAI_SEEDS=" << seed;
  }
}

TEST(Faults, NoSeedGivesALicenceTwiceOrAJobToANodeThatIsOff) {
  const TimeZone zone;
  const auto chosen = environment("LANAI_SEEDS");
  const auto seeds = read_indexes(chosen.empty() ? "1-50" : chosen);
  std::string traces;
  for (const auto seed : seeds) {
    const auto report = run_fault_simulation({.seed = static_cast<unsigned>(seed), .has_licences_and_power = true});
    if (seeds.size() == 1) fmt::print("{}", report.trace);
    EXPECT_THAT(report.violations, IsEmpty()) << "LANAI_SEEDS=" << seed;
    traces += seed <= 10 ? report.trace : "";
  }
  EXPECT_TRUE(!chosen.empty() || traces.find("switching on") != std::string::npos);
}

TEST(Faults, NoSeedOfAPairBreaksAnInvariant) {
  const TimeZone zone;
  const auto chosen = environment("LANAI_SEEDS");
  const auto seeds = read_indexes(chosen.empty() ? "1-40" : chosen);
  FlagSet<Fault> occurred;
  int terms = 0;
  for (const auto seed : seeds) {
    const auto report = run_fault_simulation({.seed = static_cast<unsigned>(seed), .has_standby = true});
    if (seeds.size() == 1) fmt::print("{}", report.trace);
    EXPECT_THAT(report.violations, IsEmpty()) << "LANAI_SEEDS=" << seed;
    occurred.add(report.occurred);
    terms += report.terms;
  }
  if (!chosen.empty()) fmt::print("{} terms\n", terms);
  EXPECT_TRUE(!chosen.empty() || (occurred.bits == (1U << fault_kinds_of_pair) - 1 && terms > 200)) << terms;
}

TEST(Faults, SeedsThatOnceFailedPass) {
  const TimeZone zone;
  for (const unsigned seed :
       {25U, 29U, 101U, 220U, 229U, 240U, 287U, 433U, 495U, 1130U, 1566U, 2371U, 3263U, 5647U, 6728U, 9725U})
    EXPECT_THAT(run_fault_simulation({seed}).violations, IsEmpty()) << seed;
  for (const unsigned seed : {149U, 801U, 4846U, 5482U, 6397U, 6912U, 7881U, 8005U, 8446U, 8540U, 9158U})
    EXPECT_THAT(run_fault_simulation({.seed = seed, .has_standby = true}).violations, IsEmpty()) << seed;
}

TEST(Faults, ACrashJustBeforeOrAfterAnyCommitBreaksNoInvariant) {
  for (const unsigned seed : {1U, 2U, 3U}) {
    const auto commits = run_fault_simulation({seed, 25}).commits;
    ASSERT_GT(commits, 10);
    for (int commit = 1; commit <= commits; ++commit) {
      for (const bool is_after : {false, true}) {
        const auto report = run_fault_simulation({seed, 25, CrashPoint{commit, is_after}});
        ASSERT_THAT(report.violations, IsEmpty()) << report.trace;
        ASSERT_THAT(report.trace, HasSubstr("the daemon crashes"));
      }
    }
  }
}

TEST(Faults, ASeedReplaysExactlyAndAFewSeedsHaveEveryFault) {
  FlagSet<Fault> occurred;
  for (unsigned seed = 1; seed <= 12; ++seed) {
    const auto report = run_fault_simulation({seed});
    EXPECT_EQ(report.trace, run_fault_simulation({seed}).trace);
    EXPECT_GT(report.starts, 10);
    occurred.add(report.occurred);
  }
  EXPECT_EQ(occurred.bits, (1U << fault_kinds) - 1);
}

}  // namespace
}  // namespace lanai::test
