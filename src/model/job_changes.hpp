// Finds what has changed between two lists of jobs. An unchanged job is the same object in both, and jobs keep their
// relative order, so one walk that compares addresses is enough. It reads no job.
#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <memory>
#include <span>
#include <vector>

namespace lanai {

// Consecutive jobs that are in both lists.
struct UnchangedJobs {
  std::size_t earlier;  // the index of the first in the earlier list
  std::size_t present;  // and in the present list
  std::size_t count;
};

// The lists hold pointers to jobs. In the order of the lists, calls `gone(index)` for each job that only `earlier` has,
// `added(index)` for each that only `present` has, and `kept(UnchangedJobs)` for the rest. A job that has moved far may
// be reported as gone and added.
void compare_jobs(const auto& earlier, const auto& present, const auto& gone, const auto& added, const auto& kept) {
  constexpr std::size_t lookahead = 64;
  std::size_t next = 0;       // the first job of `earlier` that has not been reported
  std::size_t unmatched = 0;  // consecutive added jobs, which may replace as many earlier ones
  for (std::size_t index = 0; index < present.size();) {
    const auto is_same = [&](std::size_t before, std::size_t now) {
      return before < earlier.size() && std::to_address(earlier[before]) == std::to_address(present[now]);
    };
    // The search goes further after 1, 3, 7, ... added jobs, in case very many have gone.
    const auto end =
        std::min(next + (lookahead * (std::has_single_bit(unmatched + 1) ? unmatched + 1 : 1)), earlier.size());
    auto found = is_same(next + unmatched, index) ? next + unmatched : next;
    while (found < end && !is_same(found, index)) ++found;
    if (!is_same(found, index)) {
      added(index++);
      ++unmatched;
      continue;
    }
    while (next < found) gone(next++);
    const auto rest = std::span{present}.subspan(index);
    const auto address = [](const auto& job) { return std::to_address(job); };
    const auto differs = std::ranges::mismatch(rest, std::span{earlier}.subspan(found), {}, address, address).in1;
    const auto count = static_cast<std::size_t>(differs - rest.begin());
    kept(UnchangedJobs{found, index, count});
    next += count;
    index += count;
    unmatched = 0;
  }
  while (next < earlier.size()) gone(next++);
}

// For a callback of compare_jobs() that the caller does not need.
inline constexpr auto ignore_jobs = [](const auto& /*jobs*/) {};

// The results of compare_jobs(), in ascending order.
struct JobChanges {
  std::vector<std::size_t> gone;   // indexes in the earlier list
  std::vector<std::size_t> added;  // indexes in the present list
  std::vector<UnchangedJobs> kept;
};

}  // namespace lanai
