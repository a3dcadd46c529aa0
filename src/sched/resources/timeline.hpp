// What is free on each node from now on: a step function of time, for each of a few resources.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <memory_resource>
#include <optional>
#include <span>
#include <vector>

#include "base/time.hpp"
#include "model/resources.hpp"
#include "sched/resources/node_set.hpp"

namespace lanai {

// One amount for each of the timeline's resources. Processors come first.
using Amounts = std::vector<Amount>;

// It has two layers. What is occupied stays from pass to pass, so that only a change costs anything. What is taken is
// one pass's own, and lies on top. Either may exceed what is free: the manager can overcommit a node.
class Timeline {
 public:
  // `capacity` holds `width` amounts for each node in turn. All of it is free at first.
  Timeline(std::size_t width, std::span<const Amount> capacity);

  // Undoes all taking. Next comes all occupying and vacating, which must leave nothing that ends by `now`.
  void restart(Instant now);
  void occupy(Position node, Instant until, std::span<const Amount> amounts) { add(node, {dawn, until}, amounts, -1); }
  void vacate(Position node, Instant until, std::span<const Amount> amounts) { add(node, {dawn, until}, amounts, 1); }

  void take(Position node, Window window, std::span<const Amount> amounts) { add_on_top(node, window, amounts, -1); }
  void give_back(Position node, Window window, std::span<const Amount> amounts);

  // The least that is free of each resource at any time in the window.
  void least_free(Position node, Window window, std::span<Amount> result) const;
  // The next start after `window.start` at which a window of the same length would cover other steps.
  [[nodiscard]] std::optional<Instant> next_change(Position node, Window window) const;
  // The first start from `window.start` on at which at least `wanted` is free, all through such a window.
  [[nodiscard]] std::optional<Instant> first_opening(Position node, Window window,
                                                     std::span<const Amount> wanted) const {
    const auto& steps = steps_[node];
    const Amount length = (window.end - window.start).count();
    Amount start = to_epoch(window.start);
    const auto* const end = std::to_address(steps.end());
    const auto* row = &steps[row_at(steps, window.start)];
    do {
      bool enough = true;
      for (std::size_t resource = 0; resource < wanted.size(); ++resource)
        enough &= row[1 + resource] >= wanted[resource];
      row += stride_;
      if (row == end) return enough ? std::optional{from_epoch(start)} : std::nullopt;
      start = enough ? start : *row;
    } while (*row < start + length);
    return from_epoch(start);
  }

  [[nodiscard]] Instant now() const { return now_; }
  [[nodiscard]] Amount procs_free_now(Position node) const { return steps_[node][1]; }
  // When the node first has a free processor, and when it is at last wholly free.
  [[nodiscard]] Instant opens(Position node) const { return opens_[node]; }
  [[nodiscard]] Instant empties(Position node) const { return from_epoch(*(steps_[node].end() - row_length())); }
  // The nodes that have a free processor now, and those on which something is to begin later.
  [[nodiscard]] const NodeSet& open() const { return open_; }
  [[nodiscard]] const NodeSet& promised() const { return promised_; }
  // Over all nodes. No job that needs more can start now.
  [[nodiscard]] Amount idle_procs() const { return idle_procs_; }
  // These count the changes, so that an answer can be remembered until it may be wrong.
  [[nodiscard]] std::uint64_t changes() const { return changes_; }
  [[nodiscard]] std::uint64_t gains() const { return gains_; }

 private:
  // Rows in order of time: when the row begins, then what is free until the next row. The first begins at dawn.
  using Steps = std::pmr::vector<Amount>;
  static constexpr Instant dawn = Instant::min();

  [[nodiscard]] std::ptrdiff_t row_length() const { return static_cast<std::ptrdiff_t>(stride_); }
  [[nodiscard]] std::size_t row_at(const Steps& steps, Instant instant) const {
    std::size_t row = 0;
    while (row + stride_ < steps.size() && steps[row + stride_] <= to_epoch(instant)) row += stride_;
    return row;
  }
  void add_on_top(Position node, Window window, std::span<const Amount> amounts, Amount sign);
  void add(Position node, Window window, std::span<const Amount> amounts, Amount sign);
  std::size_t split_at(Steps& steps, Instant instant) const;
  void merge_at(Steps& steps, std::size_t row) const;
  void summarise(Position node, Amount procs_free_before);

  Instant now_;
  std::size_t stride_;
  // Keeps the nodes' rows side by side. They never shrink, so what it does not take back is less than what is in use.
  std::unique_ptr<std::pmr::monotonic_buffer_resource> arena_;
  std::vector<Steps> steps_;
  std::vector<Instant> opens_;
  NodeSet open_;
  NodeSet promised_;
  Amount idle_procs_ = 0;
  std::uint64_t changes_ = 0;
  std::uint64_t gains_ = 0;

  // The lower layer of the nodes that this pass has touched, end to end, and how long each node's part is.
  NodeSet touched_;
  std::vector<std::pair<Position, std::size_t>> saved_;
  std::vector<Amount> saved_steps_;
};

}  // namespace lanai
