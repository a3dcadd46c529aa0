#include <random>

#include "base/text.hpp"
#include "offline/simulate/log_format.hpp"
#include "offline/simulate/replay.hpp"
#include "support/rig.hpp"

namespace lanai::test {
namespace {

const std::string adaptive_policy = "BACKFILLPOLICY ADAPTIVE\nQUEUETIMEWEIGHT 0\n";
constexpr int node_count = 8;

struct Arrival {
  Seconds at;
  Seconds run;
  Seconds walltime;
  int procs;
  std::string user;

  [[nodiscard]] Job job(std::size_t number) const {
    return job_of(std::to_string(number), fmt::format("procs={},walltime={}", procs, walltime.count()),
                  fmt::format("euser={0} Job_Owner={0}@head", user), epoch + at);
  }
};

// Each of six users has a typical run time, for most users far below the walltime. The cluster is about 85% busy.
std::vector<Arrival> workload(unsigned seed, int count) {
  std::mt19937 random{seed};
  std::vector<Arrival> jobs;
  for (Seconds at{}; std::ssize(jobs) < count; at += Seconds{random() % 1900}) {
    const auto user = random() % 6;
    const Seconds run{(60 << user) * (user > 3 ? 5 : 1) * static_cast<int>(50 + (random() % 100)) / 100};
    jobs.push_back({at, run, user % 2 == 0 ? 8h : 5h, 1 << (random() % 6), "user" + std::to_string(user)});
  }
  return jobs;
}

// Each JobOutcome::job of the result is left dangling.
simulate::Replay replay_of(const std::vector<Arrival>& jobs, const std::string& policy) {
  simulate::TraceBuilder builder;
  for (std::size_t number = 0; number < jobs.size(); ++number) {
    const auto job = jobs[number].job(number);
    builder.add({job.id, job.credentials, job.submitted, jobs[number].run, job.walltime, {}, 0, job.name}, job.request);
  }
  const auto trace = std::move(builder).finish();
  const auto cluster = simulate::parse_uniform_nodes(fmt::format("{}x4", node_count)).value();
  return simulate::replay(trace, cluster, *config_of(policy), Arrivals::as_recorded, simulate::Ranges::learned);
}

// Each job's start in the simulator, in seconds from the first arrival.
std::vector<Seconds> starts_in_replay(const std::vector<Arrival>& jobs, const std::string& policy = adaptive_policy) {
  std::vector<Seconds> starts;
  for (const auto& outcome : replay_of(jobs, policy).outcomes) starts.push_back(outcome.started - epoch);
  return starts;
}

std::vector<Window> ranges_given_before(Seconds time, const std::vector<Arrival>& jobs) {
  std::vector<Window> ranges;
  for (const auto& outcome : replay_of(jobs, adaptive_policy).outcomes) {
    if (outcome.start_range && outcome.submitted < epoch + time)
      ranges.push_back({outcome.start_range->p50, outcome.start_range->p90});
  }
  return ranges;
}

TEST(AdaptiveReplay, CannotSeeTheFuture) {
  for (unsigned seed = 1; seed <= 5; ++seed) {
    const auto jobs = workload(seed, 700);
    const auto starts = starts_in_replay(jobs);
    const auto present = jobs[550].at;
    auto other = jobs;
    for (std::size_t number = 0; number < jobs.size(); ++number) {
      auto& run = other[number].run;
      if (starts[number] + run <= present) continue;
      run = number % 2 == 0 ? jobs[number].walltime : std::max(present - starts[number], 0s) + 1s;
    }
    const auto other_starts = starts_in_replay(other);
    for (std::size_t number = 0; number < jobs.size(); ++number)
      ASSERT_EQ(std::min(starts[number], present + 1s), std::min(other_starts[number], present + 1s))
          << seed << ": " << number;
    EXPECT_NE(starts, other_starts);
    const auto ranges = ranges_given_before(present, jobs);
    EXPECT_THAT(ranges, Not(IsEmpty()));
    EXPECT_EQ(ranges, ranges_given_before(present, other));
  }
}

TEST(StartRanges, HoldAsOftenAsTheySayWithAndWithoutPredictions) {
  for (const auto& policy : {adaptive_policy, std::string{"BACKFILLPOLICY FIRSTFIT"}}) {
    const auto replay = replay_of(workload(1, 4000), policy);
    RangeCounts counts;
    for (const auto& outcome : replay.outcomes) {
      if (!outcome.start_range) continue;
      ++counts.jobs;
      counts.by_p50 += outcome.started <= outcome.start_range->p50 ? 1 : 0;
      counts.by_p90 += outcome.started <= outcome.start_range->p90 ? 1 : 0;
    }
    EXPECT_EQ(replay.start_ranges, counts);
    ASSERT_GT(counts.jobs, 1000);
    EXPECT_THAT(100 * counts.by_p50 / counts.jobs, AllOf(testing::Ge(44), testing::Le(56))) << policy;
    EXPECT_THAT(100 * counts.by_p90 / counts.jobs, AllOf(testing::Ge(86), testing::Le(94))) << policy;
  }
}

// Each job's start under the daemon. The daemon is woken at each arrival and end, as TORQUE would wake it, and is
// restarted after every 50 jobs.
std::vector<Seconds> starts_under_daemon(const std::vector<Arrival>& jobs, const std::string& policy) {
  Rig rig{policy + "RMPOLLINTERVAL 100:00:00:00", node_count};
  std::vector<Seconds> starts(jobs.size());
  std::set<Seconds> events;
  for (const auto& job : jobs) events.insert(job.at);
  rig.answer = [&](const RmCall& call) {
    if (const auto* start = std::get_if<StartJob>(&call)) {
      const auto number = std::stoul(start->job->id);
      starts[number] = rig.now().wall - epoch;
      events.insert(starts[number] + jobs[number].run);
    }
    return perform(rig.cluster, call);
  };
  rig.run_time = [&](const Job& job) { return jobs[std::stoul(job.id)].run; };
  for (std::size_t arrived = 0; !events.empty();) {
    while (rig.elapsed < *events.begin())
      rig.run(std::min<std::chrono::milliseconds>(*events.begin() - rig.elapsed, 60s));
    for (const auto now = events.extract(events.begin()).value(); arrived < jobs.size() && jobs[arrived].at == now;
         ++arrived) {
      rig.cluster.submit(jobs[arrived].job(arrived));
      if (arrived % 50 == 49) rig.restart();
    }
    rig.loop->wake(rig.now());
    rig.run(500ms);
  }
  return starts;
}

TEST(AdaptiveReplay, ChoosesTheStartsThatTheDaemonDoes) {
  for (const auto& policy : {adaptive_policy, adaptive_policy + "ADAPTIVEMAXWAIT 3600\n"}) {
    for (unsigned seed = 1; seed <= 3; ++seed) {
      const auto jobs = workload(seed, 300);
      const auto starts = starts_in_replay(jobs, policy);
      EXPECT_EQ(starts_under_daemon(jobs, policy), starts) << seed;
      EXPECT_NE(starts_in_replay(jobs, ""), starts);
    }
  }
}

// The user with the longest jobs tries to lower their predicted run time: before each real job, they submit three
// jobs with the same request that end at once.
TEST(AdaptiveReplay, GivesLittleToAUserWhoPrimesIt) {
  double honest_wait = 0;
  double primed_wait = 0;
  const auto wait_of_long_jobs = [](const std::vector<Arrival>& jobs) {
    const auto starts = starts_in_replay(jobs);
    double sum = 0;
    for (std::size_t number = 0; number < jobs.size(); ++number)
      sum += jobs[number].user == "user5" && jobs[number].run > 1s
                 ? static_cast<double>((starts[number] - jobs[number].at).count())
                 : 0;
    return sum;
  };
  for (unsigned seed = 1; seed <= 4; ++seed) {
    const auto jobs = workload(seed, 1500);
    std::vector<Arrival> primed;
    for (const auto& job : jobs) {
      primed.insert(primed.end(), job.user == "user5" ? 3 : 0, {job.at, 1s, job.walltime, job.procs, job.user});
      primed.push_back(job);
    }
    honest_wait += wait_of_long_jobs(jobs);
    primed_wait += wait_of_long_jobs(primed);
  }
  EXPECT_GT(primed_wait, 0.85 * honest_wait);
}

}  // namespace
}  // namespace lanai::test
