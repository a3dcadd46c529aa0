#include "store/ledger_store.hpp"

#include "support/files.hpp"
#include "support/site.hpp"

namespace lanai::test {
namespace {

JobRecord record_with_everything() {
  const Allocation allocation{{Name{"n2"}, {{resource::procs, 4}, {resource::memory, 1 << 30}}},
                              {Name{"n1"}, {{resource::procs, 1}}}};
  return {.created = epoch,
          .user_hold = Hold{epoch + 1s, Name{"alice"}, std::nullopt},
          .system_hold = Hold{epoch + 2s, Name{"root"}, std::nullopt},
          .batch_hold = Hold{epoch + 3s, {}, Reason::no_resources},
          .deferral = Deferral{Reason::rm_failure, epoch + 4s, epoch + 5s},
          .defer_count = 6,
          .last_counted = epoch + 7s,
          .released = epoch + 8s,
          .admitted_as = "as it is",
          .forgone_qos = Name{"hi"},
          .pause = {9s, epoch + 10s},
          .start = StartRecord{epoch + 11s, allocation, 12, true, true, epoch + 13s},
          .failures = {14, 15, epoch + 16s, "it's \xff'); DROP TABLE jobs; --", {Name{"n9"}, Name{"n3"}}},
          .reservation = JobReservation{epoch + 17s, allocation},
          .missing_since = epoch + 18s};
}

TEST(LedgerStore, EveryFieldComesBack) {
  const Folder folder;
  LedgerChanges changes{.nodes = NodeRecords{{Name{"n1"}, {Name{"bob"}, epoch, "no MOM", 2, epoch + 10s}}}};
  changes.put("1[2].head", record_with_everything());
  changes.put("2.head", {.created = epoch, .defer_count = 1});
  LedgerStore{folder / "lanai.db"}.commit(changes);

  const auto ledger = LedgerStore{folder / "lanai.db"}.load();
  EXPECT_TRUE(*ledger.jobs.at("1[2].head") == record_with_everything());
  EXPECT_TRUE(*ledger.jobs.at("2.head") == *changes.jobs[1].second);
  EXPECT_TRUE(ledger.nodes == changes.nodes);
}

TEST(LedgerStore, ARecordIsReplacedOrRemovedWhole) {
  const Folder folder;
  LedgerStore store{folder / "lanai.db"};
  LedgerChanges changes;
  changes.put("1", record_with_everything());
  changes.put("2", record_with_everything());
  changes.put("1", {.created = epoch, .defer_count = 1});
  changes.put("2", {.created = epoch});
  store.commit(changes);
  ASSERT_EQ(store.load().jobs.size(), 1U);
  EXPECT_TRUE(*store.load().jobs.at("1") == *changes.jobs[2].second);
}

TEST(LedgerStore, AFailedCommitChangesNothing) {
  const Folder folder;
  LedgerStore store{folder / "lanai.db"};
  const sqlite::Database other{folder / "lanai.db"};
  other.execute(
      "CREATE TRIGGER full BEFORE INSERT ON jobs WHEN new.id = '2' BEGIN SELECT RAISE(ABORT, 'disk full'); END");
  LedgerChanges changes;
  changes.put("1", record_with_everything());
  changes.put("2", record_with_everything());
  EXPECT_THAT(error_from([&] { store.commit(changes); }), HasSubstr("lanai.db: disk full"));
  EXPECT_THAT(store.load().jobs, IsEmpty());
  other.execute("DROP TRIGGER full");
  store.commit(changes);
  EXPECT_EQ(store.load().jobs.size(), 2U);
}

TEST(LedgerStore, RefusesFilesThatItDoesNotUnderstandAndLeavesThemAlone) {
  Folder folder;
  folder.write("junk.db", std::string(4096, 'x'));
  sqlite::Database{folder / "foreign.db"}.execute("CREATE TABLE t (x)");
  static_cast<void>(LedgerStore{folder / "newer.db"});
  sqlite::Database{folder / "newer.db"}.execute("PRAGMA user_version = 999");
  for (const auto& [name, complaint] : std::map<std::string, std::string>{
           {"junk.db", "not a database"}, {"foreign.db", "not a state database"}, {"newer.db", "later release"}}) {
    const auto file = folder / name;
    const auto before = read_file(file, 1U << 20U);
    EXPECT_THAT(error_from([&] { return LedgerStore{file}; }), AllOf(HasSubstr(name), HasSubstr(complaint)));
    EXPECT_EQ(read_file(file, 1U << 20U), before);
  }
}

}  // namespace
}  // namespace lanai::test
