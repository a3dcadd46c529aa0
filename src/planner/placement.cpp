#include "planner/placement.hpp"

#include <algorithm>
#include <numeric>
#include <unordered_map>
#include <utility>

namespace lanai {
namespace {

// How a node is used by the parts that are already placed.
enum Use : std::uint8_t { unused, shared, kept_apart, kept_whole };

// Packing several parts is a hard problem. This many orders are tried, each led by the part that last found no room.
constexpr std::size_t max_attempts = 8;

// A time at which the room for one part on one node may change.
struct Event {
  Instant at;
  std::uint32_t part;
  std::uint32_t node;
  Amount room;
};

}  // namespace

Placer::Placer(const Machine& machine, const Timeline& timeline, Instant now, Among among)
    : machine_{machine}, timeline_{timeline}, now_{now}, among_{among}, free_(machine.resources().size()) {}

bool Placer::fits(const Shape& shape, Window window) { return search({shape, window, false, {}}); }

std::optional<Allocation> Placer::place(const Shape& shape, Window window, std::span<const Name> shunned) {
  // Preferences can lead several parts into a dead end that the plain order avoids.
  if (search({shape, window, true, shunned}) || (shape.parts.size() > 1 && fits(shape, window))) {
    return allocation(shape);
  }
  return std::nullopt;
}

// Sweeps through time, keeping the total room for each part, and tries a placement whenever every total suffices.
std::optional<JobReservation> Placer::earliest(const Shape& shape, Seconds duration) {
  std::vector<Event> events;
  std::vector<Amount> lacking;
  // Returns whether the node has a later event.
  const auto update = [&](Event& event) {
    const Window window{event.at, event.at + duration};
    const Amount tasks = room(shape.parts[event.part], event.node, window);
    lacking[event.part] -= tasks - std::exchange(event.room, tasks);
    const auto next = timeline_.next_change(event.node, window);
    event.at = next.value_or(event.at);
    return next.has_value();
  };
  for (std::uint32_t place = 0; place < shape.parts.size(); ++place) {
    lacking.push_back(shape.parts[place].group->count);
    for (const auto node : nodes_of(shape.parts[place])) {
      if (Event event{now_, place, static_cast<std::uint32_t>(node), 0}; update(event)) events.push_back(event);
    }
  }
  std::ranges::make_heap(events, std::greater{}, &Event::at);
  for (Instant start = now_;;) {
    if (std::ranges::max(lacking) <= 0) {
      if (auto found = place(shape, {start, start + duration})) return JobReservation{start, std::move(*found)};
    }
    if (events.empty()) return std::nullopt;
    for (start = events.front().at; !events.empty() && events.front().at == start;) {
      std::ranges::pop_heap(events, std::greater{}, &Event::at);
      if (update(events.back())) {
        std::ranges::push_heap(events, std::greater{}, &Event::at);
      } else {
        events.pop_back();
      }
    }
  }
}

bool Placer::search(const Search& search) {
  const auto& parts = search.shape.parts;
  chosen_.clear();
  if (parts.size() == 1) return place_part(search, 0);

  taken_.resize(machine_.nodes().size() * free_.size());
  used_.resize(machine_.nodes().size());
  part_order_.resize(parts.size());
  std::iota(part_order_.begin(), part_order_.end(), 0);
  std::ranges::stable_sort(part_order_, {}, [&](std::size_t place) {
    return std::pair{nodes_of(parts[place]).size(), -parts[place].need.front()};
  });
  for (std::size_t attempt = 0; attempt < max_attempts; ++attempt) {
    chosen_.clear();
    const auto stuck = std::ranges::find_if(part_order_, [&](std::size_t place) {
      const auto before = chosen_.size();
      if (!place_part(search, place)) return true;
      for (const auto& portion : std::span{chosen_}.subspan(before)) occupy(search.shape, portion);
      return false;
    });
    vacate();
    if (stuck == part_order_.end()) return true;
    if (stuck == part_order_.begin()) break;
    std::rotate(part_order_.begin(), stuck, stuck + 1);
  }
  return false;
}

bool Placer::place_part(const Search& search, std::size_t place) {
  const auto& part = search.shape.parts[place];
  for (auto& offers : offers_) offers.clear();
  Amount wanted = part.group->count;
  Amount offered = 0;
  Amount best_offered = 0;
  for (const auto node : nodes_of(part)) {
    const Amount tasks = room(part, node, search.window);
    if (tasks == 0) continue;
    const auto rank = search.ranked ? rank_of(node, search) : 0;
    offers_.at(rank).push_back({node, place, tasks});
    offered += tasks;
    if (rank == 0) best_offered += tasks;
    if (best_offered >= wanted) break;
  }
  if (offered < wanted) return false;
  for (const auto& offers : offers_) {
    for (auto offer : offers) {
      if (wanted == 0) break;
      offer.tasks = std::min(offer.tasks, wanted);
      wanted -= offer.tasks;
      chosen_.push_back(offer);
    }
  }
  return true;
}

std::size_t Placer::rank_of(NodeIndex node, const Search& search) const {
  if (std::ranges::find(search.shunned, machine_.nodes()[node].name) != search.shunned.end()) return 2;
  if (!machine_.reservations(node).empty()) return 0;
  if (search.window.start == now_) return !timeline_.has_promises() || timeline_.is_promised(node) ? 0 : 1;
  const Amount idle = timeline_.procs_free_now(node);
  if (idle <= 0) return 0;
  return idle < machine_.procs(node) ? 1 : 2;
}

Amount Placer::room(const Part& part, NodeIndex node, Window window) {
  timeline_.least_free(node, window, free_);
  Amount procs = machine_.procs(node);
  if (const auto use = used_.empty() ? std::uint8_t{unused} : used_[node]; use != unused) {
    // A job may name a host twice, even where its parts otherwise get nodes of their own.
    const bool wants_another = use == kept_apart && part.own_nodes && !part.nodes->filter->host;
    if (use == kept_whole || part.group->whole_node || wants_another) return 0;
    const auto taken = std::span{taken_}.subspan(node * free_.size(), free_.size());
    std::ranges::transform(free_, taken, free_.begin(), std::minus{});
    procs -= taken.front();
  }
  return part.tasks_within(free_, procs);
}

void Placer::occupy(const Shape& shape, const Portion& portion) {
  const auto& part = shape.parts[portion.part];
  for (std::size_t resource = 0; resource < free_.size(); ++resource) {
    taken_[(portion.node * free_.size()) + resource] += portion.tasks * part.need[resource];
  }
  Use use = part.own_nodes ? kept_apart : shared;
  if (part.group->whole_node) use = kept_whole;
  used_[portion.node] = std::max<std::uint8_t>(used_[portion.node], use);
}

void Placer::vacate() {
  for (const auto& portion : chosen_) {
    std::ranges::fill(std::span{taken_}.subspan(portion.node * free_.size(), free_.size()), 0);
    used_[portion.node] = unused;
  }
}

// In the order of the request's parts, so that the script runs on a node of the first.
Allocation Placer::allocation(const Shape& shape) {
  const bool several = shape.parts.size() > 1;
  if (several) std::ranges::stable_sort(chosen_, {}, &Portion::part);
  Allocation result;
  result.reserve(chosen_.size());
  std::unordered_map<NodeIndex, std::size_t> places;
  for (const auto& [node, part, tasks] : chosen_) {
    const auto place = several ? places.try_emplace(node, result.size()).first->second : result.size();
    if (place == result.size()) result.push_back({machine_.nodes()[node].name, {}});
    const auto& group = *shape.parts[part].group;
    result[place].resources.add(group.each, tasks);
    if (group.whole_node) result[place].resources.raise_to(resource::procs, machine_.procs(node));
  }
  return result;
}

const std::vector<NodeIndex>& Placer::nodes_of(const Part& part) const {
  return among_ == Among::all_nodes ? part.nodes->all : part.nodes->in_service;
}

}  // namespace lanai
