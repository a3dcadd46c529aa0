// The nodes as dense tables: the resources that matter, their amounts, standing reservations, allocation order.
#pragma once

#include <span>
#include <vector>

#include "config/config.hpp"
#include "planner/timeline.hpp"

namespace lanai {

class Machine {
 public:
  // Only resources that some job asks for are tracked. Nor is a size that no node reports, which is then no obstacle.
  Machine(const Snapshot& cluster, const Config& config);

  [[nodiscard]] const NodeList& nodes() const { return nodes_; }
  [[nodiscard]] const std::vector<Name>& resources() const { return resources_; }
  [[nodiscard]] std::span<const Amount> capacity(NodeIndex node) const {
    return std::span{capacity_}.subspan(node * resources_.size(), resources_.size());
  }
  [[nodiscard]] Amount procs(NodeIndex node) const { return capacity_[node * resources_.size()]; }
  [[nodiscard]] Amounts amounts_of(const Resources& resources) const;
  [[nodiscard]] Timeline empty_timeline(Instant now) const { return {now, resources_.size(), capacity_}; }

  // As NODEALLOCATIONPOLICY prefers them.
  [[nodiscard]] const std::vector<NodeIndex>& order() const { return order_; }
  // The standing reservations on a node, by place in the Config.
  [[nodiscard]] const std::vector<std::size_t>& reservations(NodeIndex node) const { return reservations_[node]; }

 private:
  void choose_resources(const Snapshot& cluster);
  void measure_nodes();
  void order_nodes(NodeOrder policy);
  void reserve_nodes(const Config& config);

  const NodeList& nodes_;
  std::vector<Name> resources_{resource::procs};
  std::vector<Amount> capacity_;
  std::vector<NodeIndex> order_;
  std::vector<std::vector<std::size_t>> reservations_;
};

}  // namespace lanai
