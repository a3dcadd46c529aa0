#include "daemon/statistics_file.hpp"

#include "base/text.hpp"
#include "sched/accounting/statistics.hpp"
#include "support/files.hpp"
#include "support/site.hpp"

namespace lanai::test {
namespace {

TEST(StatisticsFiles, WriteEachLineOnceAcrossFaultsAndCrashes) {
  Folder folder;
  const std::vector<StatisticsLine> lines{{epoch, "one"}, {epoch, "two"}, {epoch + 24h, "three"}};
  const auto day = [&](Instant at) { return folder / ("stats/" + format_file_date(at)); };
  StatisticsFiles files;
  std::filesystem::create_directories(day(epoch + 24h));
  EXPECT_THAT(error_from([&] { files.append(folder / "stats", lines); }), HasSubstr("cannot write"));
  std::filesystem::remove(day(epoch + 24h));
  files.append(folder / "stats", lines);
  files.append(folder / "stats", lines);
  StatisticsFiles{}.append(folder / "stats", lines);
  EXPECT_THAT(read_file(day(epoch), 4096), testing::MatchesRegex("VERSION 230\n#[^\n]*\none\ntwo\n"));
  EXPECT_THAT(read_file(day(epoch + 24h), 4096), testing::MatchesRegex("VERSION 230\n#[^\n]*\nthree\n"));
}

TEST(StatisticsLine, Has44FieldsWhateverTheUserWrote) {
  const EndedRun ended{
      "7.head", {.credentials = {Name{"a b"}, {}, Name{"x\ny z"}, Name{"\t"}}, .asked_qos = Name{"q :"}}, epoch};
  const auto line = statistics_line(ended, "");
  EXPECT_EQ(split(line).size(), 44U) << line;
  EXPECT_TRUE(is_plain_ascii(line));
}

}  // namespace
}  // namespace lanai::test
