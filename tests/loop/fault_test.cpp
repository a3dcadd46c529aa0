// The loop under seeded faults. A failing seed replays exactly.
#include <fmt/core.h>

#include <map>
#include <random>
#include <set>

#include "base/error.hpp"
#include "support/rig.hpp"

namespace lanai::test {
namespace {

class Storm {
 public:
  explicit Storm(unsigned seed)
      : random_{seed},
        rig_{fmt::format("RMPOLLINTERVAL 10\nDEFERTIME 60\nDEFERCOUNT 0\nRESERVATIONDEPTH 2\nFSPOLICY ON\nQOSWEIGHT "
                         "1\nSYSCFG[x] QLIST=hi\n"
                         "QOSCFG[hi] PRIORITY=99 QFLAGS=PREEMPTOR\nQOSCFG[DEFAULT] QFLAGS=PREEMPTEE\nPREEMPTPOLICY {}",
                         seed % 2 == 0 ? "REQUEUE" : "SUSPEND"),
             3} {
    rig_.answer = [this](const Call& call) { return answer(call); };
  }

  void blow() {
    for (int step = 0; step < 120; ++step) {
      if (chance(40)) submit();
      if (chance(30)) rig_.loop->wake(rig_.now());
      if (chance(15)) toggle_a_hold();
      if (chance(4)) rig_.restart();
      if (chance(2)) rig_.wall_offset += Seconds{static_cast<std::int64_t>(random_() % 200) - 100};
      rig_.disk_full = chance(5);
      rig_.run(std::chrono::milliseconds{1 + (random_() % (chance(50) ? 8 : 3000))});
    }
  }

  void calm_down() {
    calm_ = true;
    rig_.disk_full = false;
    rig_.run(1min);
    for (const auto& id : std::set{held_}) release(id);
    rig_.run(40min);
    for (const auto& id : jobs_) EXPECT_EQ(starts_[id], 1) << "job " << id;
    EXPECT_THAT(rig_.cluster.read(true).cluster->jobs(), IsEmpty());
  }

 private:
  bool chance(unsigned percent) { return !calm_ && random_() % 100 < percent; }

  void submit() {
    const auto procs = 1 + (random_() % 8);
    const auto walltime = 1 + (random_() % 20);
    jobs_.push_back(rig_.submit(fmt::format("procs={},walltime={}", procs, walltime), chance(25) ? "x=QOS:hi" : ""));
  }

  Outcome answer(const Call& call) {
    if (chance(5)) toggle_a_hold();
    if (chance(8)) return {.fault = "the request was lost"};
    const auto* start = std::get_if<StartJob>(&call);
    if (start != nullptr && chance(10)) return {.refusal = Refusal{static_cast<Refusal::Blame>(random_() % 3), "no"}};
    const auto* act = std::get_if<ActOnJob>(&call);
    if (act != nullptr && chance(10)) return {.refusal = Refusal{.message = "no"}};
    if (start != nullptr) check(*start);
    auto outcome = perform(rig_.cluster, call);
    if (act != nullptr && !outcome.refusal && act->intervention.act == Act::requeue) --starts_[act->job->id];
    if (start != nullptr || act != nullptr) check_nodes();
    if (!chance(8)) return outcome;
    rig_.elapsed += 9s;
    return {.fault = "the reply was lost"};
  }

  // The server checks nothing, so this must.
  void check(const StartJob& start) {
    const auto& id = start.job->id;
    EXPECT_EQ(++starts_[id], 1) << "job " << id << " was started twice";
    EXPECT_TRUE(!held_.contains(id) || too_late_.contains(id)) << "held job " << id << " was started";
  }

  void check_nodes() {
    std::map<Name, Amount> used;
    const auto cluster = rig_.cluster.read(true).cluster;
    for (const auto& job : cluster->jobs()) {
      for (const auto& share : job->allocation)
        used[share.node] += job->state == JobState::running ? share.resources.procs() : 0;
    }
    for (const auto& [node, procs] : used) EXPECT_LE(procs, 4) << node.view() << " was overcommitted";
  }

  void toggle_a_hold() {
    const auto view = rig_.board.get().view;
    if (!view || view->plan().queue.empty()) return;
    const auto id = view->job(view->plan().queue[random_() % view->plan().queue.size()]).id;
    try {
      if (held_.contains(id)) {
        release(id);
        return;
      }
      too_late_.erase(id);
      if (!rig_.change_holds(id, false).empty()) too_late_.insert(id);
      held_.insert(id);
    } catch (const Error&) {
      EXPECT_TRUE(rig_.disk_full);
    }
  }

  void release(const std::string& id) {
    if (rig_.board.get().view->cluster().find_job(id)) rig_.change_holds(id, true);
    held_.erase(id);
  }

  std::mt19937 random_;
  Rig rig_;
  bool calm_ = false;
  std::vector<std::string> jobs_;
  std::map<std::string, int> starts_;
  std::set<std::string> held_;      // acknowledged
  std::set<std::string> too_late_;  // with the warning that the start had been sent
};

TEST(Faults, NoJobStartsTwiceOrWhileHeldOrOnAFullNodeAndAllStartInTheEnd) {
  for (unsigned seed = 1; seed <= 150 && !HasFailure(); ++seed) {
    SCOPED_TRACE(fmt::format("seed {}", seed));
    Storm storm{seed};
    storm.blow();
    storm.calm_down();
  }
}

}  // namespace
}  // namespace lanai::test
