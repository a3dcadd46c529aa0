// What is free depends on who asks: timed and partial reservations, and the limits of single nodes.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "planner/node_filter.hpp"

namespace lanai {

// A job's share of a node for a time. One with negative amounts cancels its like.
struct Tenant {
  Window window;
  Amounts amounts;
  Amount jobs = 1;
  const Access* access = nullptr;

  friend bool operator==(const Tenant&, const Tenant&) = default;
};

// Its tenants have the two layers that the Timeline has.
class Fences {
 public:
  Fences(const Machine& machine, const Config& config, const Timeline& timeline);

  // On the other nodes, the Timeline is the whole truth.
  [[nodiscard]] const NodeSet& nodes() const { return fenced_; }
  // Those on which it matters who else is there.
  [[nodiscard]] const NodeSet& watched() const { return watched_; }
  [[nodiscard]] std::vector<Amount> reservations_on(Position node) const;

  void restart();
  void occupy(Position node, Tenant tenant) { plots_[node].lasting.push_back(std::move(tenant)); }
  void vacate(Position node, const Tenant& tenant);
  void take(Position node, Tenant tenant);

  // `free` is the least that the Timeline has in the window. Returns what lowered it, if anything.
  Finding narrow(const Asker& asker, Position node, Window window, std::span<Amount> free) const;
  // The same for a node with no jobs, by what always holds. `free` is all that it has.
  Finding narrow_for_good(const Asker& asker, Position node, std::span<Amount> free) const;
  // How many processors narrow() must leave to one who shares no node. Under limits, it sees to that itself.
  [[nodiscard]] Amount whole(const Asker& asker, Position node) const {
    return asker.alone && fenced_.contains(node) && watched_.contains(node) ? 0 : machine_.procs(node);
  }
  // The next start after `window.start` at which narrow() may answer otherwise for a window of the same length.
  [[nodiscard]] std::optional<Instant> next_change(const Asker& asker, Position node, Window window) const;
  // From when on nothing but the Timeline has a say, for one who is not confined.
  [[nodiscard]] Instant ends(Position node) const { return plots_[node].ends; }
  [[nodiscard]] Amount jobs_on(Position node, Instant at) const;

 private:
  struct Stake {
    std::size_t place;  // of the reservation
    Window window;
    Amounts amounts;  // empty for the whole node
    Name id;
  };
  struct Plot {
    std::vector<Stake> stakes;
    std::vector<Tenant> lasting;
    std::vector<Tenant> on_top;
    Instant ends;
  };
  // One question, at one instant of its window.
  struct Spot {
    const Asker& asker;
    Position node;
    Window window;
    Instant at;
    bool idle = false;  // it takes the node to have no jobs, and only its permanent stakes
  };

  void stake_out(std::size_t place);
  void for_each_tenant(Position node, const auto& visit) const;
  void for_each_boundary(Position node, const auto& visit) const;
  [[nodiscard]] Finding reserved(const Stake& stake) const;
  [[nodiscard]] static bool lets_in(const Stake& stake, const Spot& spot);
  [[nodiscard]] Amount unused(const Spot& spot, std::size_t resource, const auto& spent_first,
                              const auto& counted) const;
  Finding lower_all(const Spot& spot) const;
  void lower(std::size_t resource, Amount to, Finding cause, Finding& found) const;
  void lower_for_reservations(const Spot& spot, Finding& found) const;
  void lower_to_reservations(const Spot& spot, Finding& found) const;
  void lower_for_limit(const NodeLimit& limit, const Spot& spot, Finding& found) const;
  void lower_for_other_users(const Spot& spot, Finding& found) const;

  const Machine& machine_;
  const Config& config_;
  const Timeline& timeline_;
  NodeSet fenced_;
  NodeSet watched_;
  std::vector<Plot> plots_;  // by Position; empty if no node is fenced or watched
  std::vector<Position> touched_;
  mutable Amounts free_;  // at one Spot
  mutable Amounts left_;  // of each stake there
};

}  // namespace lanai
