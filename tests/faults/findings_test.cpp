// Replays the fuzzers' seed inputs, and the inputs that once crashed a parser, through each fuzz target.
#include "base/size.hpp"
#include "fuzz/targets.hpp"
#include "support/files.hpp"

namespace lanai::fuzz {
namespace {

TEST(Fuzzing, EveryKeptInputIsTakenOrRefusedWithAReason) {
  for (const auto& [name, target] : targets()) {
    int count = 0;
    for (const auto& entry : std::filesystem::directory_iterator{test::fixture("fuzz") / name}) {
      EXPECT_NO_THROW(run(target, read_file(entry.path(), megabyte))) << entry.path();
      ++count;
    }
    EXPECT_GT(count, 0) << name << " has no input to replay";
  }
}

}  // namespace
}  // namespace lanai::fuzz
