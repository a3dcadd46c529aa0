// A user cannot slow the scheduler with a huge request: either it is cheap to handle, or that job alone is held.
#include "support/site.hpp"

#include <fmt/core.h>

#include "common/request_limits.hpp"

namespace lanai::test {
namespace {

std::string repeated(int count, std::string_view separator, const auto& word) {
  std::vector<std::string> words;
  for (int number = 1; number <= count; ++number) words.push_back(word(number));
  return join(words, separator);
}

TEST(RequestSize, IdenticalChunksAreMergedForPlacement) {
  auto site = Site{"ENABLEMULTIREQJOBS TRUE"}.nodes(50);
  const auto job = site.submit("nodes=" + repeated(50, "+", [](int) { return "1:ppn=4"; }));
  EXPECT_THAT(site.pass(), ElementsAre(job));
  EXPECT_EQ(site.report(job).nodes.size(), 50U);
}

TEST(RequestSize, ChunksCountAsDistinctUnlessTheyNameRealNodes) {
  std::vector<Node> nodes;
  for (int number = 1; number <= 40; ++number) nodes.push_back({.name = Name{fmt::format("n{}", number)}});
  Snapshot::Jobs jobs;
  for (const auto* stem : {"n", "zz"})
    jobs.push_back(std::make_shared<const Job>(
        job_of("1", "nodes=" + repeated(40, "+", [&](int number) { return stem + std::to_string(number); }))));
  hold_jobs_with_too_many_parts(jobs, NodeList{nodes});
  EXPECT_EQ(jobs[0]->unreadable, "");
  EXPECT_THAT(jobs[1]->unreadable, HasSubstr("more than 32"));
}

TEST(CrayWidth, IsExactWhereTheLastNodeIsNotFull) {
  EXPECT_EQ(job_of("1", "mppwidth=50,mppnppn=24").request.procs(), 50);
}

TEST(RequestSize, BeyondEachLimitOnlyThatJobIsHeld) {
  const auto numbered = [](const char* form) {
    return [form](int number) { return fmt::format(fmt::runtime(form), number); };
  };
  for (const auto& [resources, attributes, limit] : std::vector<std::array<std::string, 3>>{
           {"nodes=" + repeated(33, "+", numbered("1:f{}")), "", "32"},
           {"nodes=" + repeated(10'001, "+", [](int) { return "1"; }), "", "10000"},
           {"nodes=1:" + repeated(65, ":", numbered("f{}")), "", "64"},
           {"nodes=1", "x=GRES:" + repeated(3000, "%", numbered("g{}")), "64"},
           {"nodes=1", "x=PARTITION:" + repeated(65, ":", numbered("p{}")), "64"},
           {"nodes=1", "depend=afterok:" + repeated(10'001, ":", numbered("{}0")), "10000"}}) {
    auto site = Site{"ENABLEMULTIREQJOBS TRUE"}.nodes(1);
    const auto vast = site.submit(resources, 1h, attributes);
    const auto usual = site.submit("nodes=1");
    EXPECT_THAT(site.pass(), ElementsAre(usual)) << resources.substr(0, 30) << attributes.substr(0, 30);
    EXPECT_EQ(site.state(vast), "held");
    EXPECT_THAT(site.why(vast), HasSubstr("more than " + limit));
  }
}

}  // namespace
}  // namespace lanai::test
