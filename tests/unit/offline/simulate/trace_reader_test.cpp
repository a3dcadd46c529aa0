#include "offline/simulate/trace_reader.hpp"

#include <fmt/core.h>

#include "base/size.hpp"
#include "offline/simulate/replay_cluster.hpp"
#include "support/files.hpp"
#include "support/site.hpp"

namespace lanai::test {
namespace {

using simulate::OnUnreadable;
using simulate::Trace;
using testing::Pair;

Trace trace_of(std::string_view text, OnUnreadable on_unreadable = OnUnreadable::stop) {
  Folder folder;
  return simulate::read_trace({folder.write("log", text)}, on_unreadable);
}

std::string error_reading(std::string_view text) {
  return error_from([&] { return trace_of(text); });
}

std::map<std::string_view, std::int64_t> dropped_from(const Trace& trace) {
  std::map<std::string_view, std::int64_t> counts;
  for (const auto& [reason, count] : trace.dropped.by_reason()) counts[key_of(reason)] = count.jobs;
  return counts;
}

// Describes each job as "id user class processors submitted run walltime".
std::vector<std::string> jobs_of(const Trace& trace) {
  std::vector<std::string> jobs;
  jobs.reserve(trace.jobs.size());
  for (const auto& job : trace.jobs) {
    jobs.push_back(fmt::format("{} {} {} {} {} {} {}", job.id, job.credentials.user.view(),
                               job.credentials.queue.view(), trace.requests[job.request].procs(),
                               (job.submitted - trace.origin).count(), job.run.count(),
                               job.walltime.value_or(-1s).count()));
  }
  return jobs;
}

constexpr std::string_view swf_record = "1 10 5 100 4 -1 -1 8 300 -1 1 7 2 -1 3 -1 -1 -1\n";

std::string end_record(std::string_view id, std::string_view attributes) {
  return fmt::format("12/25/2026 10:00:00;E;{};{} user=alice queue=batch qtime=1000 start=1100 end=1160\n", id,
                     attributes);
}

TEST(SwfLog, KeepsWhatTheReferenceKeepsInOrderOfSubmission) {
  const auto trace =
      trace_of(fmt::format("; MaxProcs: 64\n; UnixStartTime: 5000\n{}"
                           "2 5 -1 900 2 88.5 -1 -1 60 -1 5 -1 -1 -1 -1 -1 -1 -1\n"
                           "3 -1 0 10 1 -1 -1 1 60 -1 1 1 1 -1 1 -1 -1 -1\n"
                           "4 20 0 10 0 -1 -1 -1 60 -1 1 1 1 -1 1 -1 -1 -1\n"
                           "5 20 0 10 1 -1 -1 1 -1 -1 1 1 1 -1 1 -1 -1 -1\n"
                           "6 20 0 0 1 -1 -1 1 60 -1 1 1 1 -1 1 -1 -1 -1\n",
                           swf_record));
  EXPECT_THAT(jobs_of(trace), ElementsAre("2   2 5 60 60", "1 7 3 8 10 100 300"));
  EXPECT_EQ(trace.max_procs, 64);
  EXPECT_EQ(trace.jobs[1].started, from_epoch(5015));
  EXPECT_THAT(dropped_from(trace), ElementsAre(Pair("no_run_time", 1), Pair("no_submit_time", 1),
                                               Pair("no_walltime", 1), Pair("no_width", 1)));
}

TEST(SwfLog, AGarbledLineIsNamedOrCounted) {
  const auto log_with = [](std::string_view line) {
    return fmt::format("; MaxProcs: 8\n\n{0}{1}\n{0}", swf_record, line);
  };
  EXPECT_THAT(error_reading(log_with("2 11 5 100")),
              HasSubstr("log:4: a record has 18 fields, and this has 4; was it cut short?"));
  EXPECT_THAT(error_reading(log_with("2 11 5 1O0 4 -1 -1 8 300 -1 1 7 2 -1 3 -1 -1 -1")),
              HasSubstr("log:4: field 4 is '1O0'"));
  EXPECT_THAT(error_reading(log_with("; MaxProcs: lots")), HasSubstr("log:4: MaxProcs is 'lots'"));
  EXPECT_THAT(error_reading(fmt::format("$ cat log\n{}", swf_record)), HasSubstr("log:1: '$ cat log' is not a record"));
  const auto trace = trace_of(log_with("2 11 5 100"), OnUnreadable::drop);
  EXPECT_EQ(trace.jobs.size(), 2U);
  EXPECT_THAT(dropped_from(trace), ElementsAre(Pair("unreadable", 1)));
}

TEST(AccountingLog, ReadsWhatTorqueAndOpenPbsWrote) {
  const auto torque = simulate::read_trace({fixture("torque/accounting.log")});
  EXPECT_THAT(jobs_of(torque), ElementsAre("40.head bob batch 1 1798194790 11 3600"));
  EXPECT_THAT(dropped_from(torque), ElementsAre(Pair("never_ran", 1), Pair("no_run_time", 2), Pair("unfinished", 42)));
  const auto openpbs = simulate::read_trace({fixture("openpbs/accounting.log")});
  EXPECT_THAT(jobs_of(openpbs),
              ElementsAre("0.head carol workq 1 1798194190 2 3600", "1.head dave workq 1 1798194190 3 3",
                          "9[1].head carol workq 1 1798194191 1 3600"));
  EXPECT_EQ(openpbs.jobs[0].credentials.account, Name{"acct1"});
}

TEST(AccountingLog, TakesAJobsSizeAndArrivalFromItsEndRecord) {
  const auto trace =
      trace_of(end_record("1", "Resource_List.nodes=2:ppn=4+1 Resource_List.walltime=00:00:30") +
               end_record("2", R"(account="a b" Resource_List.select=3:ncpus=2 etime=1090)") +
               end_record("3", "jobname=my job total_execution_slots=6") + end_record("3", "") +
               end_record("4", "Resource_List.nodes=2:a|b") + end_record("5", "start=0") + end_record("6[]", ""));
  EXPECT_THAT(jobs_of(trace),
              ElementsAre("1 alice batch 9 1000 30 30", "3 alice batch 6 1000 60 -1", "2 alice batch 6 1090 60 -1"));
  EXPECT_EQ(trace.jobs[2].credentials.account, Name{"a b"});
  EXPECT_THAT(dropped_from(trace), ElementsAre(Pair("never_ran", 1), Pair("repeated", 1), Pair("unknown_request", 1)));
}

TEST(AccountingLog, AJobWithoutANodeRequestGetsItsSizeFromOtherAttributes) {
  const auto trace =
      trace_of(end_record("1", "exec_host=n1/0+n1/1+n2/0-2") + end_record("2", "Resource_List.mppwidth=48") +
               end_record("3", "Resource_List.nodes=1 exec_host=n1/0-7"));
  EXPECT_THAT(jobs_of(trace),
              ElementsAre("1 alice batch 5 1000 60 -1", "2 alice batch 48 1000 60 -1", "3 alice batch 1 1000 60 -1"));
  EXPECT_THAT(trace.notes, ElementsAre("1 job got more processors than requested; the request counts (such as job 3)"));
}

TEST(AccountingLog, AJobsNameChangesNothingElse) {
  for (const auto* const name : {"\"open", "it's", "x queue=zz", "x start=1 end=2", "x ctime=5 queue=zz"}) {
    const auto trace =
        trace_of(fmt::format("12/25/2026 10:00:00;E;1;user=alice jobname={} queue=batch ctime=1000 qtime=17 "
                             "start=1100 end=1160 Resource_List.other=\"it's\"\n",
                             name));
    EXPECT_THAT(jobs_of(trace), ElementsAre("1 alice batch 1 1000 60 -1")) << name;
  }
}

TEST(AccountingLog, SaysWhichRunsItChanged) {
  const auto trace =
      trace_of("12/25/2026 09:00:00;R;1;\n" + end_record("1", "") + end_record("2", "Resource_List.walltime=9"));
  EXPECT_THAT(trace.notes, ElementsAre("1 job had been requeued; only the last run counts (such as job 1)",
                                       "1 job ran past the walltime, which ends a run here (such as job 2)"));
}

TEST(AccountingLog, EveryTruncatedRecordIsReported) {
  const auto first = end_record("1", "");
  const auto last = end_record("2", "Resource_List.nodes=12");
  for (std::size_t length = 1; length < last.size(); ++length) {
    const auto text = first + last.substr(0, length);
    const auto message = error_reading(text) != "(no error)" ? error_reading(text) : trace_of(text).notes.at(0);
    EXPECT_THAT(message, HasSubstr("log:2: ")) << text;
  }
  EXPECT_THAT(error_reading(first + last.substr(0, 40) + first), HasSubstr("log:2: the record was cut short"));
  EXPECT_THAT(error_reading(first + end_record("2", "start=11o0")), HasSubstr("log:2: start is '11o0'"));
  EXPECT_THAT(error_reading(first + end_record("2", "qtime=17")), HasSubstr("log:2: qtime=17 is not a time"));
  EXPECT_THAT(error_reading(first + std::string{"a\0b\n", 4}), HasSubstr("this begins 'a\\x00b'\nTo count"));
}

TEST(MauiTraces, ReadsWhatMauiWrote) {
  const auto trace = simulate::read_trace({fixture("maui/stats-Fri_Dec_25_2026")});
  EXPECT_EQ(trace.jobs.size(), 26U);
  EXPECT_EQ(jobs_of(trace)[1], "1 bob batch 12 1798194570 12 120");
  EXPECT_EQ(trace.requests[trace.jobs[1].request].node_count(), 3);
  EXPECT_EQ(trace.requests[trace.jobs[3].request].total(resource::memory), 100 * megabyte);
  const auto cluster = simulate::read_replay_cluster(fixture("maui/sim-resource-trace"));
  EXPECT_EQ(cluster.procs(), 3);
  EXPECT_EQ((*cluster.nodes)[0].configured[resource::memory], 1024 * megabyte);
}

TEST(MauiTraces, NamesAGarbledLine) {
  auto text = read_file(fixture("maui/stats-Fri_Dec_25_2026"), megabyte);
  EXPECT_THAT(error_reading(text.substr(0, text.find("[debug:1]"))),
              HasSubstr("log:6: a record has 44 fields, and this has 7"));
  EXPECT_THAT(error_reading(text.replace(text.find("1798194584"), 4, "noon")),
              HasSubstr("log:5: field 12 is 'noon194584'"));
  EXPECT_THAT(error_reading("VERSION 220\n"), HasSubstr("log:1: only traces of VERSION 230"));
  Folder folder;
  const auto nodes = folder.write("nodes", "VERSION 230\nCOMPUTENODE AVAILABLE 0 n1\n");
  EXPECT_THAT(error_from([&] { return simulate::read_replay_cluster(nodes); }),
              HasSubstr("nodes:2: a record has 21 fields"));
}

TEST(LogFolder, JoinsItsDaysAndSaysWhatElseItHolds) {
  Folder folder;
  folder.write("20261224", "12/24/2026 23:00:00;Q;1;queue=batch\n");
  folder.write("20261225", end_record("1", ""));
  folder.write("20261226", "");
  folder.write("README", "These are the logs.\n");
  const auto trace = simulate::read_trace({folder / ""});
  EXPECT_EQ(trace.jobs.size(), 1U);
  EXPECT_THAT(dropped_from(trace), IsEmpty());
  EXPECT_THAT(trace.notes, ElementsAre(HasSubstr("held no log, such as README")));
  std::filesystem::create_directory(folder / "2025");
  const auto older = folder.write("2025/20251225", end_record("2", ""));
  const auto with_older = simulate::read_trace({folder / "", older});
  EXPECT_EQ(with_older.jobs.size(), 2U);
  EXPECT_THAT(with_older.notes, testing::Contains(HasSubstr("20251225 is named twice, and read once")));
  folder.write("other.swf", swf_record);
  EXPECT_THAT(error_from([&] { return simulate::read_trace({folder / ""}); }),
              HasSubstr("other.swf:1: the logs must be of one kind"));
}

}  // namespace
}  // namespace lanai::test
