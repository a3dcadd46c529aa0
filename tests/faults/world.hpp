// What a storm's parts share: virtual time, the dice, the faults that are in season, and what has gone wrong.
#pragma once

#include <fmt/core.h>

#include <functional>
#include <map>
#include <random>

#include "base/flag_set.hpp"
#include "support/site.hpp"

namespace lanai::test {

using Millis = std::chrono::milliseconds;

enum class Fault : std::uint8_t {
  lost_requests,
  lost_replies,
  late_requests,  // they take effect after the daemon has given up on them
  refusals,
  partial_lists,
  server_freezes,
  server_restarts,
  dying_nodes,
  clock_jumps,
  full_disk,
  crashes,
  bank_trouble,
};
inline constexpr unsigned fault_kinds = 12;

class World {
 public:
  explicit World(unsigned seed) : random_{seed} {}

  // The standard's distributions differ between libraries, and a seed must mean the same with all.
  std::int64_t roll(std::int64_t least, std::int64_t most) {
    return least + static_cast<std::int64_t>(random_() % static_cast<std::uint64_t>(most - least + 1));
  }
  Millis roll(Millis least, Millis most) { return Millis{roll(least.count(), most.count())}; }
  bool chance(int percent) { return roll(1, 100) <= percent; }
  const auto& pick(const auto& list) { return list[static_cast<std::size_t>(roll(0, std::ssize(list) - 1))]; }
  // Whether that fault strikes now.
  bool strikes(Fault fault, int percent) {
    const bool does = !is_calm && faults.has(fault) && chance(percent);
    if (does) struck.add(fault);
    return does;
  }

  void after(Millis delay, std::function<void()> event) { agenda_.emplace(elapsed + delay, std::move(event)); }
  // Moves on to the next event, or to `latest` if that is sooner. Returns the event.
  std::function<void()> advance(Millis latest) {
    const bool is_due = !agenda_.empty() && agenda_.begin()->first <= latest;
    elapsed = is_due ? agenda_.begin()->first : latest;
    return is_due ? std::move(agenda_.extract(agenda_.begin()).mapped()) : [] {};
  }

  [[nodiscard]] Instant server_time() const { return std::chrono::floor<Seconds>(epoch + elapsed + server_offset); }
  [[nodiscard]] Instant daemon_time() const { return std::chrono::floor<Seconds>(epoch + elapsed + daemon_offset); }

  void note(std::string_view line) {
    story += fmt::format("{:9.3f} {}\n", static_cast<double>(elapsed.count()) / 1000, line);
  }
  void require(bool is_so, const std::string& otherwise) {
    if (is_so) return;
    note("VIOLATION: " + otherwise);
    violations.push_back(otherwise);
  }

  Millis elapsed{};
  Seconds server_offset{};
  Seconds daemon_offset{};
  FlagSet<Fault> faults;
  FlagSet<Fault> struck;
  bool is_calm = false;
  std::string story;
  std::vector<std::string> violations;

 private:
  std::mt19937_64 random_;
  std::multimap<Millis, std::function<void()>> agenda_;
};

}  // namespace lanai::test
