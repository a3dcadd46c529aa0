// What lets an iteration visit only the jobs and records that have changed.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include "base/radix_sort.hpp"
#include "explain/node_watch.hpp"
#include "model/job_changes.hpp"
#include "support/property.hpp"
#include "support/rig.hpp"
#include "support/site.hpp"

namespace lanai::test {
namespace {

std::shared_ptr<const Job> numbered_job(int number, JobState state = JobState::queued) {
  return std::make_shared<const Job>(Job{.id = fmt::format("{}.head", number), .state = state});
}

JobState any_state() { return pick(0, 1) == 0 ? JobState::queued : JobState::running; }

Snapshot snapshot_of(Snapshot::Jobs jobs) {
  return {std::make_shared<const NodeList>(std::vector<Node>{}), {}, std::move(jobs)};
}

TEST(JobChanges, AnIndexThatIsTakenFromAnEarlierSnapshotEqualsANewOne) {
  check_property(100, [] {
    Snapshot::Jobs earlier;
    Snapshot::Jobs present;
    const int count = pick(0, 300);
    const int gap = pick(0, 300);
    const bool only_grows = pick(0, 1) == 0;
    for (int number = 0; number < count; ++number) {
      int fate = number > gap && number < gap + 100 ? 0 : pick(0, 9);
      if (only_grows) fate = number > gap ? 1 : pick(2, 9);
      if (fate != 1) earlier.push_back(numbered_job(number, any_state()));
      if (fate != 0) present.push_back(fate > 2 ? earlier.back() : numbered_job(number, any_state()));
    }
    const auto followed = snapshot_of(present);
    followed.take_indexes_from(snapshot_of(earlier));
    const auto fresh = snapshot_of(present);
    RC_ASSERT(followed.jobs_past_waiting() == fresh.jobs_past_waiting());
    for (int number = 0; number < count; ++number)
      RC_ASSERT(followed.find_job(std::to_string(number)) == fresh.find_job(std::to_string(number)));
  });
}

TEST(JobChanges, AfterThousandsOfJobsHaveGoneMostOfTheRestAreStillRecognised) {
  Snapshot::Jobs earlier;
  for (int number = 0; number < 10'000; ++number) earlier.push_back(numbered_job(number));
  const Snapshot::Jobs present{earlier.begin() + 5000, earlier.end()};
  const auto before = snapshot_of(earlier);
  EXPECT_LT(snapshot_of(present).changes_since(before)->added.size(), 200U);
  EXPECT_THAT(before.changes_since(snapshot_of(earlier))->added, IsEmpty());
  EXPECT_THAT(before.changes_since(snapshot_of({}))->added, testing::SizeIs(10'000));
}

TEST(JobChanges, ANodeWatchThatFollowsThemEqualsOneThatReadsEveryJob) {
  check_property(30, [] {
    Rig rig{"", 6};
    NodeWatch following;
    NodeWatch reading_all;
    std::shared_ptr<const Snapshot> previous;
    for (int round = 0; round < 20; ++round) {
      rig.submit(fmt::format("nodes={}:ppn={},walltime={}", pick(1, 3), pick(1, 4), pick(30, 400)));
      rig.run(61s);
      auto cluster = rig.cluster.read(pick(0, 1) == 0).cluster;
      following.observe(*cluster, rig.now().wall, previous.get());
      reading_all.observe(*cluster, rig.now().wall);
      previous = std::move(cluster);
      RC_ASSERT(following.procs_dedicated() == reading_all.procs_dedicated());
      RC_ASSERT(following.procs_up() == reading_all.procs_up());
      RC_ASSERT(std::ranges::equal(following.history()->times, reading_all.history()->times, [](auto one, auto other) {
        return one.activity == other.activity && one.since == other.since && one.active == other.active;
      }));
    }
  });
}

TEST(RadixSort, EqualsAStableSort) {
  check_property(100, [] {
    using Keyed = std::pair<std::int64_t, int>;
    const auto unit = std::int64_t{1} << pick(0, 56);
    std::vector<Keyed> items;
    for (int count = pick(0, 300); count > 0; --count) items.emplace_back(unit * pick(-100, 100), count);
    auto expected = items;
    std::ranges::stable_sort(expected, {}, &Keyed::first);
    radix_sort(items, [](const Keyed& item) { return item.first; });
    RC_ASSERT(items == expected);
  });
}

TEST(JobRecords, TellsWhatHasChangedOnlySinceARevisionOfItsOwn) {
  const auto record = std::make_shared<const JobRecord>(JobRecord{.defer_count = 1});
  JobRecords records;
  records.insert({"1", record});
  const auto shared = records.revision();
  auto copy = records;
  copy.insert({"2", record});
  records.insert({"3", record});
  EXPECT_THAT(records.changes_since(shared).value(),
              ElementsAre(::testing::Field(&JobRecords::Change::id_hash, JobKey::hash_of("3"))));
  EXPECT_THAT(records.changes_since(records.revision()).value(), IsEmpty());
  EXPECT_FALSE(records.changes_since(copy.revision()));
  for (int count = 0; count < 5000; ++count) records.insert({"3", record});
  EXPECT_FALSE(records.changes_since(shared));
}

TEST(JobRecords, AStartNeedsReviewUntilItIsConfirmed) {
  JobRecords records;
  for (const bool confirmed : {false, true}) {
    records.insert({"1", std::make_shared<const JobRecord>(JobRecord{.start = StartRecord{.confirmed = confirmed}})});
    EXPECT_EQ(records.needing_review().empty(), confirmed);
  }
  records.insert({"1", nullptr});
  EXPECT_TRUE(records.empty());
}

}  // namespace
}  // namespace lanai::test
