#include "planner/placement.hpp"

#include <algorithm>
#include <numeric>
#include <unordered_map>
#include <utility>

#include "base/contains.hpp"

namespace lanai {
namespace {

// How a node is used by the parts that are already placed.
enum Use : std::uint8_t { unused, shared, kept_apart, kept_whole };

// Packing several parts is a hard problem. This many orders are tried, each led by the part that last found no room.
constexpr std::size_t max_attempts = 8;

}  // namespace

bool Placer::fits_when_idle(const Shape& shape, const NodeSet& among) { return find({shape, std::nullopt, among}); }

bool Placer::fits_now(const Shape& shape, Seconds duration) {
  return find({shape, Window{timeline_.now(), timeline_.now() + duration}, timeline_.open()});
}

std::optional<Allocation> Placer::place_now(const Shape& shape, Seconds duration, std::span<const Name> shunned) {
  return place({shape, Window{timeline_.now(), timeline_.now() + duration}, timeline_.open(), true, shunned});
}

std::optional<Allocation> Placer::place_later(const Shape& shape, Window window, const NodeSet& among) {
  return place({shape, window, among, true});
}

// Preferences can lead several parts into a dead end that the plain order avoids.
std::optional<Allocation> Placer::place(Search search) {
  if (find(search)) return allocation(search.shape);
  search.ranked = false;
  if (search.shape.parts.size() > 1 && find(search)) return allocation(search.shape);
  return std::nullopt;
}

bool Placer::find(const Search& search) {
  const auto& parts = search.shape.parts;
  chosen_.clear();
  if (parts.size() == 1) return place_part(search, 0);

  taken_.resize(machine_.nodes().size() * free_.size());
  used_.resize(machine_.nodes().size());
  part_order_.resize(parts.size());
  std::iota(part_order_.begin(), part_order_.end(), 0);
  std::ranges::sort(part_order_, {}, [&](std::size_t place) {
    const auto& selection = *parts[place].selection;
    const auto choice = &search.among == &machine_.all() ? selection.size : selection.size_in_service;
    return std::tuple{choice, -parts[place].need.front(), place};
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

// Goes through the favoured nodes, the others, and the last resorts, and stops as soon as it has enough.
bool Placer::place_part(const Search& search, std::size_t place) {
  const auto& part = search.shape.parts[place];
  Amount wanted = part.count;
  last_resorts_.clear();
  if (search.window && !is_later(search)) {
    shortages_.ask_about(part, search.window->end - search.window->start);
  } else {
    shortages_.ask_about_nothing();
  }
  const auto choose = [&](Portion portion) {
    portion.tasks = std::min(portion.tasks, wanted);
    chosen_.push_back(portion);
    wanted -= portion.tasks;
    return wanted == 0;
  };
  const auto consider = [&](Position node) {
    const Portion portion{node, place, room(search, part, node)};
    if (portion.tasks == 0) {
      shortages_.learn_from(node);
      return false;
    }
    if (!search.ranked || !is_last_resort(search, node)) return choose(portion);
    last_resorts_.push_back(portion);
    return false;
  };
  const auto& nodes = part.selection->nodes;
  const auto among = [&](std::size_t word) {
    const auto bits = search.among.word(word);
    return bits != 0 ? bits & ~shortages_.known(word) : 0;
  };
  if (!search.ranked) return nodes.any_of(among, consider);
  return nodes.any_of([&](std::size_t word) { return among(word) & favoured(search, word); }, consider) ||
         nodes.any_of([&](std::size_t word) { return among(word) & ~favoured(search, word); }, consider) ||
         std::ranges::any_of(last_resorts_, choose);
}

NodeSet::Word Placer::favoured(const Search& search, std::size_t word) const {
  return machine_.reserved().word(word) |
         (is_later(search) ? ~timeline_.open().word(word) : timeline_.promised().word(word));
}

bool Placer::is_last_resort(const Search& search, Position node) const {
  if (!is_later(search)) return !search.shunned.empty() && contains(search.shunned, machine_.node(node).name);
  return timeline_.procs_free_now(node) >= machine_.procs(node) && !machine_.reserved().contains(node);
}

Amount Placer::room(const Search& search, const Part& part, Position node) {
  Amount procs = machine_.procs(node);
  const auto use = used_.empty() ? std::uint8_t{unused} : used_[node];
  if (search.window) {
    timeline_.least_free(node, *search.window, free_);
  } else if (use == unused) {
    return part.tasks_within(machine_.capacity(node), procs);
  } else {
    std::ranges::copy(machine_.capacity(node), free_.begin());
  }
  if (use != unused) {
    // A job may name a host twice, even where its parts otherwise get nodes of their own.
    const bool wants_another = use == kept_apart && part.own_nodes && !part.selection->filter->host;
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
  std::unordered_map<Position, std::size_t> places;
  for (const auto& [node, part, tasks] : chosen_) {
    const auto place = several ? places.try_emplace(node, result.size()).first->second : result.size();
    if (place == result.size()) result.push_back({machine_.node(node).name, {}});
    const auto& group = *shape.parts[part].group;
    result[place].resources.add(group.each, tasks);
    if (group.whole_node) result[place].resources.raise_to(resource::procs, machine_.procs(node));
  }
  return result;
}

}  // namespace lanai
