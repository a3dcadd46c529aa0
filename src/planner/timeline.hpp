// What is free on each node from now on: a step function of time, for each of a few resources.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "base/time.hpp"
#include "model/snapshot.hpp"

namespace lanai {

// From `start` up to, but not including, `end`.
struct Window {
  Instant start;
  Instant end;
};

// One amount for each of the timeline's resources. Processors come first.
using Amounts = std::vector<Amount>;

class Timeline {
 public:
  // `capacity` holds `width` amounts for each node in turn. All of it is free at first.
  Timeline(Instant now, std::size_t width, std::span<const Amount> capacity);

  // What is taken may exceed what is free: the manager can overcommit a node, and the timeline must say so.
  void take(NodeIndex node, Window window, std::span<const Amount> amounts) { add(node, window, amounts, -1); }
  void give_back(NodeIndex node, Window window, std::span<const Amount> amounts);

  // The least that is free of each resource at any time in the window.
  void least_free(NodeIndex node, Window window, std::span<Amount> result) const;
  // The next start after `window.start` at which a window of the same length would cover other steps.
  [[nodiscard]] std::optional<Instant> next_change(NodeIndex node, Window window) const;

  [[nodiscard]] Amount procs_free_now(NodeIndex node) const { return steps_[node][1]; }
  // Whether something is to begin on the node later.
  [[nodiscard]] bool is_promised(NodeIndex node) const;
  [[nodiscard]] bool has_promises() const { return has_promises_; }
  // Over all nodes. No job that needs more can start now.
  [[nodiscard]] Amount idle_procs() const { return idle_procs_; }
  // These count the changes, so that an answer can be remembered until it may be wrong.
  [[nodiscard]] std::uint64_t changes() const { return changes_; }
  [[nodiscard]] std::uint64_t gains() const { return gains_; }

 private:
  void add(NodeIndex node, Window window, std::span<const Amount> amounts, Amount sign);
  std::size_t split_at(std::vector<Amount>& steps, Instant instant) const;
  void merge_at(std::vector<Amount>& steps, std::size_t place) const;

  Instant now_;
  std::size_t stride_;
  // For each node, rows in order of time: when the row begins, then what is free until the next row.
  std::vector<std::vector<Amount>> steps_;
  Amount idle_procs_ = 0;
  bool has_promises_ = false;
  std::uint64_t changes_ = 0;
  std::uint64_t gains_ = 0;
};

}  // namespace lanai
