// What is free depends on who asks: timed and partial reservations, and the limits of single nodes.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "sched/placement/node_filter.hpp"

namespace lanai {

// A job's share of a node for a time. One with negative amounts cancels its like.
struct NodeUse {
  Window window;
  Amounts amounts;
  Amount jobs = 1;
  const Access* access = nullptr;

  friend bool operator==(const NodeUse&, const NodeUse&) = default;
};

// Its tenants have the two layers that the Timeline has.
class NodeRestrictions {
 public:
  NodeRestrictions(const NodeTable& machine, const Config& config, const Timeline& timeline);

  // On the other nodes, the Timeline is the whole truth.
  [[nodiscard]] const NodeSet& nodes() const { return fenced_; }
  // Those on which it matters who else is there.
  [[nodiscard]] const NodeSet& watched() const { return watched_; }
  [[nodiscard]] std::vector<Amount> reservations_on(Position node) const;

  void restart();
  void occupy(Position node, NodeUse use) { plots_[node].lasting.push_back(std::move(use)); }
  void vacate(Position node, const NodeUse& use);
  void take(Position node, NodeUse use);

  // `free` is the least that the Timeline has in the window. Returns what lowered it, if anything.
  NodeRejection narrow(const Requester& requester, Position node, Window window, std::span<Amount> free) const;
  // The same for a node with no jobs, by what always holds. `free` is all that it has.
  NodeRejection narrow_for_good(const Requester& requester, Position node, std::span<Amount> free) const;
  // How many processors narrow() must leave to one who shares no node. Under limits, it sees to that itself.
  [[nodiscard]] Amount whole(const Requester& requester, Position node) const {
    return requester.alone && fenced_.contains(node) && watched_.contains(node) ? 0 : machine_.procs(node);
  }
  // The next start after `window.start` at which narrow() may answer otherwise for a window of the same length.
  [[nodiscard]] std::optional<Instant> next_change(const Requester& requester, Position node, Window window) const;
  // From when on nothing but the Timeline has a say, for one who is not confined.
  [[nodiscard]] Instant ends(Position node) const { return plots_[node].ends; }
  [[nodiscard]] Amount jobs_on(Position node, Instant at) const;

 private:
  struct ReservedSlice {
    std::size_t place;  // of the reservation
    Window window;
    Amounts amounts;  // empty for the whole node
    Name id;
  };
  struct Plot {
    std::vector<ReservedSlice> stakes;
    std::vector<NodeUse> lasting;
    std::vector<NodeUse> on_top;
    Instant ends;
  };
  // One question, at one instant of its window.
  struct AvailabilityQuery {
    const Requester& requester;
    Position node;
    Window window;
    Instant at;
    bool idle = false;  // it takes the node to have no jobs, and only its permanent stakes
  };

  void stake_out(std::size_t place);
  void for_each_use(Position node, const auto& visit) const;
  void for_each_boundary(Position node, const auto& visit) const;
  [[nodiscard]] NodeRejection reserved(const ReservedSlice& stake) const;
  [[nodiscard]] static bool lets_in(const ReservedSlice& stake, const AvailabilityQuery& spot);
  [[nodiscard]] Amount unused(const AvailabilityQuery& spot, std::size_t resource, const auto& spent_first,
                              const auto& counted) const;
  NodeRejection lower_all(const AvailabilityQuery& spot) const;
  void lower(std::size_t resource, Amount to, NodeRejection cause, NodeRejection& found) const;
  void lower_for_reservations(const AvailabilityQuery& spot, NodeRejection& found) const;
  void lower_to_reservations(const AvailabilityQuery& spot, NodeRejection& found) const;
  void lower_for_limit(const NodeLimit& limit, const AvailabilityQuery& spot, NodeRejection& found) const;
  void lower_for_other_users(const AvailabilityQuery& spot, NodeRejection& found) const;

  const NodeTable& machine_;
  const Config& config_;
  const Timeline& timeline_;
  NodeSet fenced_;
  NodeSet watched_;
  std::vector<Plot> plots_;  // by Position; empty if no node is fenced or watched
  std::vector<Position> touched_;
  mutable Amounts free_;  // at one AvailabilityQuery
  mutable Amounts left_;  // of each stake there
};

}  // namespace lanai
