#include "loop/vitals.hpp"

#include "base/text.hpp"

namespace lanai {

void Vitals::note_read(const Snapshot& cluster, SteadyClock::duration took, Instant now) {
  const double seconds = std::chrono::duration<double>{took}.count();
  ++sums.reads;
  sums.read_seconds += seconds;
  sums.longest_read = std::max(sums.longest_read, seconds);
  const auto since = static_cast<double>(std::max(now - last_read.value_or(now), Seconds{0}).count());
  sums.proc_seconds_up += since * static_cast<double>(nodes.procs_up());
  sums.proc_seconds_dedicated += since * static_cast<double>(nodes.procs_dedicated());
  last_read = now;
  nodes.observe(cluster, now);
  const double utilization =
      static_cast<double>(nodes.procs_dedicated()) / static_cast<double>(std::max<Amount>(nodes.procs_up(), 1));
  if (utilization >= sums.least_utilization.value_or(2)) return;
  sums.least_utilization = utilization;
  sums.least_utilized_iteration = iterations;
}

// A fault that lasts is listed once, with the last time that it was seen.
void Vitals::note_failure(std::string request, std::string_view message, Instant now) {
  constexpr std::size_t most = 10;
  ManagerFailure failure{to_epoch(now), std::move(request), printable(message)};
  if (!failures.empty() && failures.back().message == failure.message) failures.pop_back();
  if (failures.size() == most) failures.erase(failures.begin());
  failures.push_back(std::move(failure));
}

void Vitals::reset(Instant now) {
  sums = {};
  last_read.reset();
  nodes.restart(now);
}

}  // namespace lanai
