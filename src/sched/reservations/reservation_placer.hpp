// Chooses the nodes of standing and administrative reservations.
#pragma once

#include <span>
#include <unordered_map>
#include <vector>

#include "model/reservation.hpp"
#include "sched/policy/inventory.hpp"

namespace lanai {

// By its hosts, features and partition, in the manager's order.
std::vector<NodeIndex> suitable_nodes(const ReservationRules& rules, const Inventory& inventory, const Config& config);
std::vector<Holding> on_each_of(std::span<const NodeIndex> nodes, const ReservationRules& rules,
                                const Inventory& inventory);

class ReservationPlacer {
 public:
  struct Choice {
    std::vector<Holding> nodes;
    std::vector<Holding> clear;  // those of them that no running job will still be on, and that are kept from now on
    Amount missing = 0;          // tasks
  };

  ReservationPlacer(const Snapshot& cluster, const Config& config, const Inventory& inventory, Instant now)
      : cluster_{cluster}, config_{config}, inventory_{inventory}, now_{now} {}

  // Says that its nodes are spoken for. It must stay where it is until it is disclaimed.
  void claim(const Reservation& reservation);
  void disclaim(const Reservation& reservation);
  // Another that has some of its nodes at the same time, where either is dedicated. Null if there is none.
  [[nodiscard]] const Reservation* clash(const Reservation& reservation);

  // For one that counts its tasks. It keeps what it has `held`, and then takes the nodes that will be clear soonest,
  // so that a busy cluster drains for it.
  Choice choose(const Reservation& reservation, std::span<const NodeIndex> suitable, const std::vector<Holding>& held);

 private:
  struct Claim {
    const Reservation* by;
    Amount tasks;
  };
  struct Work {
    Instant until;
    const Resources* resources;
  };
  struct Offer;

  [[nodiscard]] Amount tasks_beside_others(const Reservation& reservation, NodeIndex node, bool sharing,
                                           Instant busy_at);
  void add_offer(const Reservation& reservation, NodeIndex node, std::vector<Offer>& offers);
  void top_up(const Reservation& reservation, Choice& choice);
  const std::vector<Work>& work_on(NodeIndex node);
  void index_claims();

  const Snapshot& cluster_;
  const Config& config_;
  const Inventory& inventory_;
  Instant now_;
  std::vector<const Reservation*> unindexed_;
  std::unordered_map<Name, std::vector<Claim>> claims_;
  std::vector<std::vector<Work>> work_;  // by node and time; made when first needed
};

}  // namespace lanai
