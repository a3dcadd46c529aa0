#include "gridengine/accounting.hpp"

#include "gridengine/cell.hpp"
#include "gridengine/listing.hpp"
#include "support/files.hpp"

namespace lanai::test {
namespace {

std::string accounting_line(int number, std::int64_t end, std::string_view failed_and_status = "0:0") {
  return fmt::format(
      "all.q:node1:staff:alice:sleep:{}:sge:0:100:200:{}:{}:5:0.0:0.0:4452.0:0:0:0:0:485:0:0:0.0:8:0:0:0:9:3:chem:"
      "defaultdepartment:mpi:5:2:7.5:0.0:0.0:-pe mpi 5:0.0:NONE:3637248.0:0:0\n",
      number, end, failed_and_status);
}

TEST(GridEngineAccounting, ReadsOnlyAsFarBackAsNeededAndSkipsMalformedLines) {
  std::string text = "# Version: 8.1.9\n";
  for (int number = 1; number <= 3000; ++number) text += accounting_line(number, 100'000 + (10 * number));
  text += "garbled\n" + accounting_line(4000, 140'000, "25:0") + accounting_line(4001, 140'000, "100:137") +
          accounting_line(4002, 140'000).substr(0, 170);
  Folder folder;
  const auto jobs = gridengine::read_ended_jobs(folder.write("accounting", text), from_epoch(120'000));
  ASSERT_EQ(jobs.size(), 1002U);
  EXPECT_EQ(jobs.front().id, "2000[2]");
  EXPECT_EQ(jobs.back().exit_status, 265);
  EXPECT_EQ(jobs.back().credentials.account.view(), "chem");
  EXPECT_EQ(jobs.back().procs(), 5);
}

TEST(GridEngineTimes, MayBeInMillisecondsAsInUnivaGridEngine) {
  EXPECT_EQ(gridengine::read_time("1800000000"), from_epoch(1'800'000'000));
  EXPECT_EQ(gridengine::read_time("1800000000999"), from_epoch(1'800'000'000));
}

TEST(GridEngineNumbers, TheCaseOfTheUnitCounts) {
  EXPECT_EQ(gridengine::read_number("1.5G"), 1.5 * (1 << 30));
  EXPECT_EQ(gridengine::read_number("2k"), 2000);
  EXPECT_EQ(gridengine::read_number("-"), std::nullopt);
}

TEST(GridEngineListing, TruncatesAHugeArrayToAMillionTasksAndKeepsOtherJobs) {
  pugi::xml_document listing;
  listing.load_string(
      "<job_info><job_info><job_list><JB_job_number>1</JB_job_number><tasks>1-2000000:1</tasks></job_list>"
      "<job_list><JB_job_number>2</JB_job_number></job_list></job_info></job_info>");
  const auto tasks = gridengine::list_tasks(listing);
  EXPECT_EQ(tasks.size(), 1'000'001U);
  EXPECT_EQ(tasks.back().id, "2");
}

}  // namespace
}  // namespace lanai::test
