// Times the pass and the daemon's iteration on each folder that clusters.py has written. Usage: pass-bench FOLDER...
#include <benchmark/benchmark.h>

#include <cmath>
#include <span>

#include "base/error.hpp"
#include "config/loader.hpp"
#include "daemon/loop/loop.hpp"
#include "dumps.hpp"
#include "sim/simulated_cluster.hpp"
#include "storage/state/sqlite_state_store.hpp"

namespace lanai::bench {
namespace {

using namespace std::chrono_literals;

constexpr Instant dump_time = from_epoch(1'800'000'000);

struct Case {
  explicit Case(const Path& source) : folder{source} {
    auto loaded = load_config(source / "maui.cfg");
    print_warnings_or_throw(loaded.diagnostics, source / "maui.cfg");
    config = std::make_shared<const Config>(std::move(loaded.config));
    cluster = read_dump({source / "pbsnodes.xml", source / "qstat.xml"}).cluster;
  }

  Path folder;
  std::shared_ptr<const Config> config;
  std::shared_ptr<const Snapshot> cluster;
};

// The daemon without its threads and sockets: the embedded resource manager, the Loop, the database and the
// StatusPublisher.
class Daemon {
 public:
  explicit Daemon(const Case& bench)
      : manager_{*bench.cluster, [this] { return now().wall; }},
        store_{fresh(bench.folder / "lanai.db")},
        loop_{bench.config,
              store_,
              {},
              {.publish = [this](const Status& status) { publisher_.post(status); },
               .log = [](LogLevel, std::string_view) {}}} {}

  void submit(Job job) {
    job.id = std::to_string(++submitted_) + "n.head";
    job.created = job.submitted = now().wall;
    manager_.submit(std::move(job));
  }

  void end(const Job& job) { manager_.act(job, JobAction::cancel, ""); }

  // Later polls list these nodes and loads in place of the resource manager's.
  void report(std::shared_ptr<const NodeList> nodes, std::vector<NodeLoad> loads) {
    nodes_ = std::move(nodes);
    loads_ = std::move(loads);
  }

  // A poll and its starts.
  void iterate() {
    elapsed_ += 1s;
    loop_.wake(now());
    make_calls();
  }

  // Until every job's comment is right. The wall clock stands still, so that no job ends.
  void finish_comments() {
    while (loop_.next_due() < now().steady + 30s) {
      commenting_ += 100ms;
      if (const auto review = loop_.next_comment_review()) loop_.complete(find_comment_updates(*review));
      make_calls();
    }
  }

 private:
  void make_calls() {
    while (const auto call = loop_.next_rm_call(now())) {
      auto outcome = perform(manager_, *call);
      if (auto& polled = outcome.poll.cluster; polled && nodes_)
        polled = std::make_shared<const Snapshot>(nodes_, polled->queues(), polled->jobs(), loads_, polled->managers());
      loop_.complete(std::move(outcome), now());
    }
  }
  static Path fresh(const Path& database) {
    for (const auto* const suffix : {"", "-wal", "-shm"}) std::filesystem::remove(database.string() + suffix);
    return database;
  }
  [[nodiscard]] Moment now() const { return {dump_time + elapsed_, SteadyTime{1h + elapsed_ + commenting_}}; }

  Seconds elapsed_{};
  std::chrono::milliseconds commenting_{};
  int submitted_ = 0;
  std::shared_ptr<const NodeList> nodes_;
  std::vector<NodeLoad> loads_;
  sim::SimulatedCluster manager_;
  SqliteStateStore store_;
  StatusPublisher publisher_;
  Loop loop_;
};

// With nothing kept from an earlier one.
void first_pass(benchmark::State& state, const Case& bench) {
  SchedulerState saved;
  saved.apply({.accounts = Accountant{*bench.config}.update_usage(*bench.cluster, saved, dump_time).changes});
  while (state.KeepRunning())
    benchmark::DoNotOptimize(Scheduler{bench.config}.schedule(*bench.cluster, saved, dump_time));
}

// Every user has usage in each window that counts, under each of the credentials that a run is charged to.
SchedulerState with_full_history(const Case& bench) {
  SchedulerState saved;
  const auto& config = *bench.config;
  double amount = 0;
  for (const auto& job : bench.cluster->jobs()) {
    if (saved.accounts.usage.contains(job->credentials[CredentialKind::user])) continue;
    std::vector<UsageSlice> slices;
    for (auto window = config.fairshare.oldest_window(dump_time); window <= dump_time;
         window += config.fairshare.interval) {
      amount = std::fmod(amount + 7919, 100'003);
      slices.push_back({window, window + 1s, amount + 1});
    }
    std::vector charged{job->credentials[CredentialKind::user], job->credentials[CredentialKind::group], whole_system};
    if (const auto& tree = config.share_tree; !tree.empty())
      charged.push_back({CredentialKind::share_node, tree.name_of(tree.place_of(job->credentials))});
    for (const auto who : charged) {
      const auto [entry, is_new] = saved.accounts.usage.try_emplace(who, slices);
      for (std::size_t age = 0; !is_new && age < slices.size(); ++age) entry->second[age].amount += slices[age].amount;
    }
  }
  return saved;
}

void first_fairshare_pass(benchmark::State& state, const Case& bench) {
  const auto saved = with_full_history(bench);
  while (state.KeepRunning())
    benchmark::DoNotOptimize(Scheduler{bench.config}.schedule(*bench.cluster, saved, dump_time));
}

void later_fairshare_pass(benchmark::State& state, const Case& bench) {
  const auto saved = with_full_history(bench);
  Scheduler scheduler{bench.config};
  scheduler.schedule(*bench.cluster, saved, dump_time);
  while (state.KeepRunning()) benchmark::DoNotOptimize(scheduler.schedule(*bench.cluster, saved, dump_time));
}

void first_iteration(benchmark::State& state, const Case& bench) {
  while (state.KeepRunning()) {
    state.PauseTiming();
    auto daemon = std::make_unique<Daemon>(bench);
    state.ResumeTiming();
    daemon->iterate();
    state.PauseTiming();
    daemon.reset();
    state.ResumeTiming();
  }
}

// One job has arrived since the last.
void later_iteration(benchmark::State& state, const Case& bench) {
  Daemon daemon{bench};
  daemon.iterate();
  daemon.finish_comments();
  while (state.KeepRunning()) {
    daemon.submit(*bench.cluster->jobs().back());
    daemon.iterate();
    daemon.finish_comments();
  }
}

// Times an iteration after each call of `change`, which is given the number of the call.
void time_iterations_after(benchmark::State& state, const Case& bench, const auto& change) {
  Daemon daemon{bench};
  daemon.iterate();
  daemon.finish_comments();
  for (std::size_t round = 0; state.KeepRunning(); ++round) {
    state.PauseTiming();
    change(daemon, round);
    state.ResumeTiming();
    daemon.iterate();
    daemon.finish_comments();
  }
}

void iteration_after_end(benchmark::State& state, const Case& bench) {
  time_iterations_after(state, bench, [&](Daemon& daemon, std::size_t round) {
    daemon.end(bench.cluster->job(bench.cluster->jobs_past_waiting().at(round)));
  });
}

void iteration_after_node_state(benchmark::State& state, const Case& bench) {
  time_iterations_after(state, bench, [&](Daemon& daemon, std::size_t round) {
    std::vector<Node> nodes{bench.cluster->nodes().begin(), bench.cluster->nodes().end()};
    nodes[round].state = NodeState::offline;
    daemon.report(std::make_shared<const NodeList>(std::move(nodes)), {});
  });
}

void iteration_after_loads(benchmark::State& state, const Case& bench) {
  time_iterations_after(state, bench, [&](Daemon& daemon, std::size_t round) {
    const NodeLoad load{.load = static_cast<double>(round) / 100};
    daemon.report(bench.cluster->shared_nodes(), std::vector(bench.cluster->nodes().size(), load));
  });
}

// The least that any pass must do: rank the waiting jobs, and compare each with the free processors.
void bare_sort_and_scan(benchmark::State& state, const Case& bench) {
  while (state.KeepRunning()) {
    std::vector<std::pair<Instant, Amount>> queue;
    for (const auto& job : bench.cluster->jobs()) {
      if (is_waiting(job->state)) queue.emplace_back(job->submitted, job->request.procs());
    }
    std::ranges::sort(queue);
    benchmark::DoNotOptimize(std::ranges::count_if(queue, [](const auto& job) { return job.second <= 16; }));
  }
}

void run(std::span<char* const> folders) {
  for (const Path folder : folders) {
    const Case bench{folder};
    const auto add = [&](const std::string& name, void (*function)(benchmark::State&, const Case&)) {
      return benchmark::RegisterBenchmark(name.c_str(), function, std::cref(bench))->Unit(benchmark::kMillisecond);
    };
    add("first_pass", first_pass);
    if (bench.config->fairshare.is_on()) {
      add("first_fairshare_pass", first_fairshare_pass);
      add("later_fairshare_pass", later_fairshare_pass);
    }
    add("bare_sort_and_scan", bare_sort_and_scan);
    add("iteration_after_end", iteration_after_end)->Iterations(100);
    add("iteration_after_node_state", iteration_after_node_state)->Iterations(100);
    add("iteration_after_loads", iteration_after_loads)->Iterations(100);
    add("first_iteration", first_iteration)->Iterations(3);
    add("later_iteration", later_iteration)->Iterations(100);
    benchmark::RunSpecifiedBenchmarks();
    benchmark::ClearRegisteredBenchmarks();
  }
}

}  // namespace
}  // namespace lanai::bench

int main(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  try {
    lanai::bench::run({argv + 1, static_cast<std::size_t>(argc - 1)});
    return 0;
  } catch (const std::exception& error) {
    fmt::print(stderr, "{}\n", error.what());
    return 1;
  }
}
