#include "planner/sweep.hpp"

#include <algorithm>
#include <utility>

namespace lanai {

std::optional<JobReservation> Sweep::earliest(const Shape& shape, Seconds duration) {
  events_.clear();
  lacking_.clear();
  wanted_.clear();
  met_.clear();
  for (std::uint32_t place = 0; place < shape.parts.size(); ++place) enrol(shape, place, duration);
  const auto later = [](const Event& left, const Event& right) { return left.at > right.at; };
  std::ranges::make_heap(events_, later);
  while (!events_.empty()) {
    const auto start = events_.front().at;
    while (!events_.empty() && events_.front().at == start) {
      std::ranges::pop_heap(events_, later);
      if (advance(events_.back(), shape, duration)) {
        std::ranges::push_heap(events_, later);
      } else {
        events_.pop_back();
      }
    }
    if (std::ranges::max(lacking_) > 0) continue;
    if (auto found = placer_.place_later(shape, {start, start + duration}, met_)) {
      return JobReservation{start, std::move(*found)};
    }
  }
  return std::nullopt;
}

// A job of one part surely fits once as many nodes as it has tasks are empty, so nodes that open later play no part.
void Sweep::enrol(const Shape& shape, std::uint32_t place, Seconds duration) {
  const auto& part = shape.parts[place];
  lacking_.push_back(part.count);
  want_for(part);
  emptied_.clear();
  auto latest = Instant::max();
  const auto in_service = [&](std::size_t word) { return machine_.in_service().word(word); };
  part.selection->nodes.for_each(in_service, [&](Position node) {
    if (timeline_.opens(node) > latest) return;
    const auto opening = first_opening(shape, place, node, {timeline_.now(), timeline_.now() + duration});
    if (!opening || *opening > latest) return;
    events_.push_back({*opening, place, static_cast<std::uint32_t>(node), 0});
    const auto empty = part.count == 1 ? *opening : std::max(timeline_.empties(node), *opening);
    if (shape.parts.size() > 1 || empty >= latest) return;
    emptied_.push_back(empty);
    std::ranges::push_heap(emptied_);
    if (std::ssize(emptied_) > part.count) {
      std::ranges::pop_heap(emptied_);
      emptied_.pop_back();
    }
    if (std::ssize(emptied_) == part.count) latest = emptied_.front();
  });
  std::erase_if(events_, [&](const Event& event) { return event.at > latest; });
}

// Brings the totals up to the event. Returns whether the node has a later one, which it then becomes.
bool Sweep::advance(Event& event, const Shape& shape, Seconds duration) {
  const Window window{event.at, event.at + duration};
  timeline_.least_free(event.node, window, free_);
  const Amount room = shape.parts[event.part].tasks_within(free_, machine_.procs(event.node));
  lacking_[event.part] -= room - std::exchange(event.room, room);
  if (room > 0) met_.insert(event.node);
  const auto next =
      room > 0 ? timeline_.next_change(event.node, window) : first_opening(shape, event.part, event.node, window);
  event.at = next.value_or(event.at);
  return next.has_value();
}

// One task's worth. But where there is only one node, as in a pool of processors, it must have room for them all.
void Sweep::want_for(const Part& part) {
  const Amount tasks = part.selection->size_in_service == 1 ? part.count : 1;
  for (const auto each : part.need) {
    Amount wanted = 0;
    if (__builtin_mul_overflow(each, tasks, &wanted)) wanted = unlimited;
    wanted_.push_back(each == 0 ? -unlimited : wanted);  // what it does not need may be overcommitted
  }
}

std::optional<Instant> Sweep::first_opening(const Shape& shape, std::size_t place, Position node, Window window) {
  const auto wanted = std::span{wanted_}.subspan(place * free_.size(), free_.size());
  if (!shape.parts[place].exclusive) return timeline_.first_opening(node, window, wanted);
  std::ranges::copy(wanted, free_.begin());
  free_.front() = std::max(free_.front(), machine_.procs(node));
  return timeline_.first_opening(node, window, free_);
}

}  // namespace lanai
