#include "planner/timeline.hpp"

#include <algorithm>

namespace lanai {
namespace {

auto at(std::vector<Amount>& steps, std::size_t place) { return steps.begin() + static_cast<std::ptrdiff_t>(place); }

}  // namespace

Timeline::Timeline(Instant now, std::size_t width, std::span<const Amount> capacity)
    : now_{now}, stride_{width + 1}, steps_(capacity.size() / width) {
  for (NodeIndex node = 0; node < steps_.size(); ++node) {
    const auto amounts = capacity.subspan(node * width, width);
    steps_[node].reserve(2 * stride_);
    steps_[node].push_back(to_epoch(now));
    steps_[node].insert(steps_[node].end(), amounts.begin(), amounts.end());
    idle_procs_ += amounts.front();
  }
}

void Timeline::give_back(NodeIndex node, Window window, std::span<const Amount> amounts) {
  ++gains_;
  add(node, window, amounts, 1);
}

void Timeline::add(NodeIndex node, Window window, std::span<const Amount> amounts, Amount sign) {
  window.start = std::max(window.start, now_);
  if (window.end <= window.start) return;
  ++changes_;
  has_promises_ = has_promises_ || window.start > now_;
  auto& steps = steps_[node];
  idle_procs_ -= std::max<Amount>(procs_free_now(node), 0);
  const auto first = split_at(steps, window.start);
  const auto last = split_at(steps, window.end);
  for (auto row = first; row < last; row += stride_) {
    for (std::size_t resource = 0; resource < amounts.size(); ++resource) {
      steps[row + 1 + resource] += sign * amounts[resource];
    }
  }
  merge_at(steps, last);
  merge_at(steps, first);
  idle_procs_ += std::max<Amount>(procs_free_now(node), 0);
}

// Returns the place of the row that begins at `instant`, adding one if need be.
std::size_t Timeline::split_at(std::vector<Amount>& steps, Instant instant) const {
  std::size_t row = 0;
  while (row < steps.size() && steps[row] < to_epoch(instant)) row += stride_;
  if (row < steps.size() && steps[row] == to_epoch(instant)) return row;
  steps.insert(at(steps, row), stride_, 0);
  std::copy_n(at(steps, row - stride_), stride_, at(steps, row));
  steps[row] = to_epoch(instant);
  return row;
}

// Drops a row that says the same as the one before it.
void Timeline::merge_at(std::vector<Amount>& steps, std::size_t place) const {
  if (place == 0 || !std::equal(at(steps, place + 1), at(steps, place + stride_), at(steps, place + 1 - stride_))) {
    return;
  }
  steps.erase(at(steps, place), at(steps, place + stride_));
}

void Timeline::least_free(NodeIndex node, Window window, std::span<Amount> result) const {
  const auto& steps = steps_[node];
  std::size_t row = 0;
  while (row + stride_ < steps.size() && steps[row + stride_] <= to_epoch(window.start)) row += stride_;
  for (std::size_t resource = 0; resource < result.size(); ++resource) result[resource] = steps[row + 1 + resource];
  for (row += stride_; row < steps.size() && steps[row] < to_epoch(window.end); row += stride_) {
    for (std::size_t resource = 0; resource < result.size(); ++resource) {
      result[resource] = std::min(result[resource], steps[row + 1 + resource]);
    }
  }
}

std::optional<Instant> Timeline::next_change(NodeIndex node, Window window) const {
  const auto& steps = steps_[node];
  std::size_t row = 0;
  while (row < steps.size() && steps[row] <= to_epoch(window.start)) row += stride_;
  if (row == steps.size()) return std::nullopt;
  const auto leaves_a_step = from_epoch(steps[row]);
  while (row < steps.size() && steps[row] < to_epoch(window.end)) row += stride_;
  if (row == steps.size()) return leaves_a_step;
  const auto meets_a_step = window.start + (from_epoch(steps[row]) - window.end) + Seconds{1};
  return std::min(leaves_a_step, meets_a_step);
}

bool Timeline::is_promised(NodeIndex node) const {
  const auto& steps = steps_[node];
  for (auto row = stride_; row < steps.size(); row += stride_) {
    if (steps[row + 1] < steps[row + 1 - stride_]) return true;
  }
  return false;
}

}  // namespace lanai
