// What the fuzzers have found, and their seeds, stay harmless.
#include "base/size.hpp"
#include "fuzz/targets.hpp"
#include "support/files.hpp"

namespace lanai::fuzz {
namespace {

TEST(Fuzzing, EveryKeptInputIsTakenOrRefusedWithAReason) {
  int count = 0;
  for (const auto& entry : std::filesystem::recursive_directory_iterator{test::fixture("fuzz")}) {
    if (!entry.is_regular_file()) continue;
    const auto target = targets().at(entry.path().parent_path().filename());
    EXPECT_NO_THROW(run(target, read_file(entry.path(), megabyte))) << entry.path();
    ++count;
  }
  EXPECT_GT(count, 5);
}

}  // namespace
}  // namespace lanai::fuzz
