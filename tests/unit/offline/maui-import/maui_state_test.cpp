// Tests the import of checkpoint and fairshare files that were recorded from Maui 3.3.2.
#include "offline/maui-import/maui_state.hpp"

#include "base/text.hpp"
#include "sched/accounting/accountant.hpp"
#include "sched/policy/eligible_time.hpp"
#include "sched/policy/fairshare.hpp"
#include "support/files.hpp"
#include "support/site.hpp"

namespace lanai::test {
namespace {

constexpr Instant saved_at = from_epoch(1798194977);

class MauiImportTest : public testing::Test {
 protected:
  MauiImportTest() {
    for (int number = 1; number <= 10; ++number)
      nodes.push_back({.name = Name{fmt::format("node{}", number)}, .configured = {{resource::procs, 4}}});
  }

  void write_file(const std::string& name, std::string_view text, Instant written = saved_at) {
    std::filesystem::last_write_time(folder.write(name, text), std::chrono::file_clock::from_sys(written));
  }
  static std::string recorded(const std::string& name) { return read_file(fixture("maui/" + name), 1U << 20U); }
  void queue(std::string_view id, std::string_view attributes = "", Instant submitted = saved_at - 200s) {
    auto job = job_of(fmt::format("{}.head", id), "nodes=1:ppn=2,walltime=9000", attributes, submitted);
    job.created = submitted;
    jobs.push_back(std::make_shared<const Job>(std::move(job)));
  }

  [[nodiscard]] Snapshot cluster() const { return {std::make_shared<const NodeList>(nodes), {}, jobs}; }
  [[nodiscard]] std::optional<migrate::MauiState> read(Instant since = {}) const {
    return migrate::read_maui_state(folder / "maui.ck", folder / "", *config, since, now);
  }
  // Imports the files into `state`, and returns the import's report.
  std::string run_import() {
    const auto [changes, report] = migrate::import_state(read().value(), cluster(), *config, state, now);
    state.apply(changes);
    return join(report, "\n");
  }
  [[nodiscard]] const JobRecord& record(std::string_view id) const {
    return *state.jobs.at(fmt::format("{}.head", id));
  }

  Folder folder;
  std::shared_ptr<const Config> config = config_of("FSPOLICY DEDICATEDPS\nFSINTERVAL 300\nFSDEPTH 4");
  std::vector<Node> nodes;
  Snapshot::Jobs jobs;
  SchedulerState state;
  Instant now = saved_at + 20s;
};

TEST_F(MauiImportTest, ImportsHoldsPrioritiesQosAndEligibleTime) {
  write_file("maui.ck", recorded("maui.ck"));
  for (const auto* id : {"30", "37", "38", "45", "48"}) queue(id);
  EXPECT_EQ(migrate::describe(read().value()), "1 hold, 2 priorities, 3 reservations and 0 fairshare windows");
  EXPECT_THAT(read()->lost, IsEmpty());
  EXPECT_THAT(run_import(),
              AllOf(HasSubstr("job 38.head: took the batch hold"), HasSubstr("job 48.head: left the deferral")));
  EXPECT_TRUE(record("38").batch_hold);
  EXPECT_EQ(record("38").system_priority, (SystemPriority{500, true}));
  EXPECT_EQ(record("37").system_priority, (SystemPriority{20, false}));
  EXPECT_EQ(record("45").chosen_qos.value().qos.view(), "low");
  EXPECT_EQ(eligible_time_of(*jobs[0], &record("30")).at(now), 3s + 20s);
}

TEST_F(MauiImportTest, GrantsNoQosThatMauiRefused) {
  write_file("maui.ck", recorded("maui.ck"));
  queue("46", "x=QOS:hi");
  run_import();
  EXPECT_FALSE(record("46").chosen_qos);
}

TEST_F(MauiImportTest, AHoldDoesNotPassToANewerJobOfTheSameId) {
  write_file("maui.ck", recorded("maui.ck"));
  queue("38", "", saved_at + 5s);
  EXPECT_THAT(run_import(), HasSubstr("job 38: left the hold, as a newer job has its id"));
  EXPECT_THAT(state.jobs, IsEmpty());
}

TEST_F(MauiImportTest, ReservationsKeepTheirIdsTimesNodesAndAccess) {
  write_file("maui.ck", recorded("maui.ck") +
                            R"(RESERVATION loose.0 1798194977 <res ACL="RES=%=loose=;" HostExp="node1" NodeCount="2" )"
                            R"(Resources="PROCS=[ALL]" endtime="1798655697" flags="32" starttime="1798626897"></res>)" +
                            "\n");
  run_import();
  ASSERT_EQ(state.reservation_records.size(), 4U);
  const auto& rack = state.reservation_records.front();
  EXPECT_EQ(std::pair(rack.key, rack.window),
            std::pair(std::string{"rack.0"}, Window{from_epoch(1798444800), from_epoch(1798477200)}));
  EXPECT_THAT(rack.held,
              ElementsAre(ReservedNode{Name{"node2"}}, ReservedNode{Name{"node3"}}, ReservedNode{Name{"node4"}}));
  EXPECT_EQ(rack.rules.value().access.at(1).credential, (Credential{CredentialKind::user, Name{"bob"}}));
  EXPECT_EQ(state.reservation_records[2].held.size(), 10U);
  EXPECT_THAT(state.reservation_records[3].held,
              ElementsAre(ReservedNode{Name{"node1"}}, ReservedNode{Name{"node10"}}));
}

TEST_F(MauiImportTest, FairshareContinuesFromWhereMauisFilesEnd) {
  write_file("FS.1798194300", recorded("FS.1798194300"), from_epoch(1798194600));
  write_file("FS.1798194600", recorded("FS.1798194600"), from_epoch(1798194900));
  queue("1", "job_state=R exec_host=node1/0-1 start_time=1798194500 euser=bob", saved_at - 1h);
  run_import();
  state.apply({.accounts = Accountant{*config}.update_usage(cluster(), state, now, {false}).changes});
  const auto windows =
      usage_by_window(state.accounts.usage, {CredentialKind::user, Name{"bob"}}, config->fairshare, now);
  ASSERT_EQ(windows.size(), 3U);
  EXPECT_DOUBLE_EQ(windows[0], 2.0 * 97);
  EXPECT_DOUBLE_EQ(windows[1], 1919.36);
}

TEST_F(MauiImportTest, AFairshareFileOfZerosCostsOnlyItsWindow) {
  write_file("FS.1798194300", std::string(4096, '\0'), from_epoch(1798194600));
  write_file("FS.1798194600", recorded("FS.1798194600"), from_epoch(1798194900));
  const auto maui = read().value();
  EXPECT_THAT(maui.warnings, Contains(HasSubstr("FS.1798194300 is UTF-16 or binary")));
  EXPECT_THAT(maui.windows.back().usage, Not(IsEmpty()));
}

TEST_F(MauiImportTest, AJobThatEndsDuringTheSwitchIsStillRecorded) {
  config = config_of("");
  write_file("maui.ck", recorded("maui.ck"));
  queue("1", "job_state=C start_time=1798194500 comp_time=1798194980", saved_at - 1h);
  run_import();
  const auto ended =
      Accountant{*config, Accountant::Purpose::statistics}.update_usage(cluster(), state, now, {false}).ended;
  EXPECT_EQ(ended.at(0).run.notes->procs_per_node, 2);
}

TEST_F(MauiImportTest, ASecondImportOverridesTheFirst) {
  write_file("maui.ck", recorded("maui.ck"));
  queue("38");
  run_import();
  now += 2h;
  write_file("maui.ck", recorded("maui.ck"), now);
  EXPECT_FALSE(read(saved_at)) << "it has only been touched";
  write_file("maui.ck",
             fmt::format(R"(JOB 38 {} <job EEWDuration="1" Hold="0" SuspendDuration="0" SysPrio="0"></job>{})",
                         to_epoch(now), "\n"),
             now);
  EXPECT_THAT(run_import(), AllOf(HasSubstr("released the batch hold"), HasSubstr("rack.0: released it")));
  EXPECT_THAT(state.reservation_records, IsEmpty());
}

TEST_F(MauiImportTest, TheKindOfLineEndMakesNoDifference) {
  for (const std::string_view end : {"\n", "\r\n", "\r"}) {
    const auto resaved = [&](const std::string& name) {
      std::string text;
      for (const char character : recorded(name)) character == '\n' ? text += end : text += character;
      return text;
    };
    write_file("maui.ck", resaved("maui.ck"));
    write_file("FS.1798194600", resaved("FS.1798194600"), from_epoch(1798194900));
    const auto maui = read().value();
    SCOPED_TRACE(printable(end));
    EXPECT_EQ(migrate::describe(maui), "1 hold, 2 priorities, 3 reservations and 1 fairshare window");
    EXPECT_THAT(maui.lost, IsEmpty());
    EXPECT_THAT(maui.warnings, IsEmpty());
    EXPECT_THAT(maui.windows.at(0).usage,
                testing::Contains(std::pair{Credential{CredentialKind::user, Name{"bob"}}, 1919.36}));
  }
}

TEST_F(MauiImportTest, DamageThatMayLoseAHoldOrAReservationIsReported) {
  const auto whole = recorded("maui.ck");
  const auto wanted = whole.find("SRES ");
  for (std::size_t length = 1; length < wanted; length += 7) {
    if (whole[length - 1] == '\n') continue;
    write_file("maui.ck", whole.substr(0, length));
    EXPECT_THAT(read().value().lost, Not(IsEmpty())) << length;
  }
  write_file("maui.ck", "JOB 7 1798194977 <job Hold=\"x\"></job>\n");
  EXPECT_THAT(read().value().lost, ElementsAre(HasSubstr("maui.ck:1: the entry of job 7 cannot be read")));
}

}  // namespace
}  // namespace lanai::test
