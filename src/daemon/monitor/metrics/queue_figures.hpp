// The queue, summed by class and state.
#pragma once

#include <array>
#include <map>

#include "explain/standing.hpp"

namespace lanai {

struct ClassFigures {
  struct Sum {
    std::int64_t jobs = 0;
    Amount slots = 0;
  };

  // Over the states from `first` to `last`.
  [[nodiscard]] Sum sum(Standing first, Standing last) const;
  [[nodiscard]] Sum active() const { return sum(Standing::running, Standing::starting); }
  [[nodiscard]] Sum eligible() const { return sum(Standing::reserved, Standing::idle); }

  std::array<Sum, static_cast<std::size_t>(Standing::finished)> by_state;
  double backlog = 0;  // processor-seconds; this and the next are of the eligible jobs
  Seconds longest_wait{};
};

struct QueueFigures {
  QueueFigures(const View& view, Instant now);

  std::map<Name, ClassFigures> classes;  // also those without jobs
  ClassFigures all;
  std::int64_t long_waiting = 0;  // for over three days
};

// The jobs that wait for a dependency that can never be met.
std::int64_t count_hopeless(const View& view);

}  // namespace lanai
