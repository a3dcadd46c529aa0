#include "gridengine/gate.hpp"

#include <map>
#include <thread>

#include "base/text.hpp"
#include "gridengine/listing.hpp"

namespace lanai::gridengine {
namespace {

using namespace std::chrono_literals;

constexpr auto diagnosis_delay = 1s;
constexpr auto dispatch_timeout = 10s;
constexpr std::size_t jobs_per_command = 500;

std::string number_of(const Job& job) { return std::string{cut(job.id, "[").first}; }

}  // namespace

std::string grid_engine_id(std::string_view id) {
  const auto [number, rest] = cut(id, "[");
  return rest.empty() ? std::string{id} : fmt::format("{}.{}", number, cut(rest, "]").first);
}

// If a job has gone in the meantime, qhold fails but still holds the other jobs, so the refusal is ignored.
void Gate::hold(const Words& jobs) const {
  for (auto rest = std::span{jobs}; !rest.empty(); rest = rest.subspan(std::min(rest.size(), jobs_per_command))) {
    const auto some = rest.first(std::min(rest.size(), jobs_per_command));
    commands_.run_action({"qhold", "-h", "o", join({some.begin(), some.end()}, ",")});
  }
}

void Gate::close(const Words& hosts) const {
  Words words{"qconf", "-dattr", "exechost", "complex_values", fmt::format("{}=0,{}=0", pass_complex, slots_complex)};
  words.insert(words.end(), hosts.begin(), hosts.end());
  if (!hosts.empty()) commands_.run_action(words);
}

void Gate::close_queues(const Words& queues) const {
  for (const auto& queue : queues)
    commands_.run_action({"qconf", "-dattr", "queue", "complex_values", fmt::format("{}=0", pass_complex), queue});
}

std::optional<Refusal> Gate::open(const Job& job, const Allocation& slots, const Words& queues) const {
  const auto pass = fmt::format("{}={}", pass_complex, number_of(job));
  if (job.id != number_of(job)) {
    if (auto refusal = commands_.run_action({"qhold", "-h", "o", number_of(job)})) return refusal;
  }
  std::map<Amount, Words> commands;
  for (const auto& share : slots) {
    const Amount count = share.resources.procs();
    const auto values = fmt::format("{}{}={}", queues.empty() ? pass + "," : "", slots_complex, count);
    commands.try_emplace(count, Words{"qconf", "-mattr", "exechost", "complex_values", values})
        .first->second.push_back(share.node.str());
  }
  for (const auto& [count, words] : commands) {
    if (auto refusal = commands_.run_action(words)) return refusal;
  }
  for (const auto& queue : queues) {
    if (auto refusal = commands_.run_action({"qconf", "-mattr", "queue", "complex_values", pass, queue}))
      return refusal;
  }
  if (auto refusal = commands_.run_action({"qrls", "-h", "o", grid_engine_id(job.id)})) return refusal;
  return commands_.run_action({"qconf", "-tsm"});
}

bool Gate::still_waits(const Job& job) const {
  const auto listing = list_tasks(commands_.xml({"qstat", "-xml", "-s", "p", "-u", job.credentials.user.str()}));
  return std::ranges::count(listing, job.id, &Task::id) > 0;
}

std::optional<Refusal> Gate::await_start(const Job& job) const {
  const auto began = SteadyClock::now();
  bool has_diagnosed = false;
  for (auto delay = 10ms; still_waits(job); delay = std::min(2 * delay, 500ms)) {
    const auto waited = SteadyClock::now() - began;
    if (waited > dispatch_timeout) return Refusal{Refusal::Blame::race, "Grid Engine's scheduler did not dispatch it"};
    if (waited > diagnosis_delay && !std::exchange(has_diagnosed, true)) {
      if (const auto held = list_tasks(commands_.xml({"qstat", "-xml", "-s", "h", "-u", job.credentials.user.str()}));
          std::ranges::count(held, job.id, &Task::id) > 0)
        return Refusal{Refusal::Blame::race, "it has been held in Grid Engine"};
      const auto verdict = commands_.run({"qalter", "-w", "p", number_of(job)}).output;
      auto lines = split(verdict, "\n");
      std::erase_if(
          lines, [](std::string_view line) { return line.find("unknown resource (lanai_") != std::string_view::npos; });
      std::ranges::stable_partition(
          lines, [](std::string_view line) { return line.find("exceeds limit") != std::string_view::npos; });
      if (verdict.find("no suitable queues") != std::string::npos && still_waits(job))
        return Refusal{Refusal::Blame::rule, "Grid Engine says: " + std::string{lines.front()}};
    }
    std::this_thread::sleep_for(delay);
  }
  return std::nullopt;
}

// After a refusal, the hold cancels any decision that Grid Engine's scheduler has made but not yet delivered. If the
// qmaster is lost midway, the next poll finds the gate open and closes it.
std::optional<Refusal> Gate::start_job(const Job& job, const Allocation& slots, const Words& queues) const {
  auto refusal = open(job, slots, queues);
  const bool was_opened = !refusal;
  if (was_opened) refusal = await_start(job);
  if (refusal) hold({grid_engine_id(job.id)});
  Words hosts;
  for (const auto& share : slots) hosts.push_back(share.node.str());
  close(hosts);
  close_queues(queues);
  return refusal && was_opened && !still_waits(job) ? std::nullopt : refusal;
}

}  // namespace lanai::gridengine
