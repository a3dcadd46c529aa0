#include "openpbs/select_reader.hpp"

#include "base/size.hpp"
#include "support/files.hpp"

namespace lanai::test {
namespace {

Request request_of(std::string_view select, std::string_view place) {
  return openpbs::request_for(openpbs::read_chunks(select, {}), place);
}

TEST(OpenPbsSelect, ReadsEachChunkAsAGroup) {
  const auto request = request_of("1:ncpus=2:mem=4gb:fast=True+3:ngpus=1:mpiprocs=1:host=n2", "scatter:excl");
  const TaskGroup first{.each = {{resource::procs, 2}, {resource::memory, 4096 * megabyte}},
                        .features = {Name{"fast"}},
                        .max_per_node = 1};
  const TaskGroup second{
      .count = 3, .each = {{resource::procs, 1}, {resource::gpus, 1}}, .host = Name{"n2"}, .max_per_node = 1};
  EXPECT_TRUE((request == Request{.groups = {first, second}, .exclusive = true, .separate_nodes = true}));
}

TEST(OpenPbsSelect, PackMergesAllChunksIntoOneTask) {
  const auto request = request_of("2:ncpus=2:mem=1gb+ncpus=1", "pack");
  ASSERT_EQ(request.groups.size(), 1U);
  EXPECT_EQ(request.groups[0].count, 1);
  EXPECT_TRUE((request.groups[0].each == Resources{{resource::procs, 5}, {resource::memory, 2048 * megabyte}}));
}

TEST(OpenPbsSelect, QuotesWhatItCannotRead) {
  for (const auto* item : {"0", "ncpus=many", "mem=4gigs"}) {
    EXPECT_THAT(error_from([&] { return request_of(item, ""); }), testing::HasSubstr(item));
  }
}

}  // namespace
}  // namespace lanai::test
