#include "common/task_layout.hpp"

#include "common/index_ranges.hpp"
#include "openpbs/select_reader.hpp"
#include "support/files.hpp"

namespace lanai::test {
namespace {

using testing::ElementsAre;

auto layout_of(std::string_view select, std::string_view place, Amount on_plain, Amount on_fast) {
  const NodeList nodes{{{.name = Name{"plain"}}, {.name = Name{"quick"}, .features = {Name{"fast"}}}}};
  const Allocation allocation{{Name{"plain"}, {{resource::procs, on_plain}}},
                              {Name{"quick"}, {{resource::procs, on_fast}}}};
  return lay_out_tasks(openpbs::request_for(openpbs::read_chunks(select, {}), place), allocation, nodes);
}

TEST(TaskLayout, BacktracksWhenAGreedyChoiceLeavesAGap) {
  EXPECT_THAT(layout_of("1:ncpus=3+2:ncpus=2", "", 4, 3).value(), ElementsAre(ElementsAre(1), ElementsAre(0, 0)));
}

TEST(TaskLayout, KeepsATaskToTheNodesThatSuitIt) {
  EXPECT_THAT(layout_of("1:ncpus=2:fast=True+1:ncpus=2", "", 2, 2).value(),
              ElementsAre(ElementsAre(1), ElementsAre(0)));
}

TEST(TaskLayout, FindsNothingForAnAllocationOfOtherTasks) {
  EXPECT_FALSE(layout_of("2:ncpus=2", "", 3, 1));
  EXPECT_FALSE(layout_of("3:ncpus=1", "scatter", 2, 1));
}

TEST(IndexRanges, ReadsListsAndStridesAndRefusesTheRest) {
  EXPECT_THAT(read_indexes("1,5-9:2,0-20:15"), ElementsAre(1, 5, 7, 9, 0, 15));
  EXPECT_THAT(read_indexes("-"), ElementsAre());
  for (const auto* bad : {"3-1", "1-2:0", "x"})
    EXPECT_THAT(error_from([&] { return read_indexes(bad); }), testing::HasSubstr(bad));
  EXPECT_THAT(error_from([] { return read_indexes("0-9223372036854775807"); }), testing::HasSubstr("more than"));
}

}  // namespace
}  // namespace lanai::test
