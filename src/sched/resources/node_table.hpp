// The nodes as dense tables: the resources that matter, their amounts, reservations, allocation order.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "sched/policy/inventory.hpp"
#include "sched/resources/timeline.hpp"

namespace lanai {

// Nodes are numbered by Position, in NODEALLOCATIONPOLICY's order as far as that does not change from job to job.
class NodeTable {
 public:
  // It tracks only the resources that some node has, and that a queued job asks for or that are `asked` for already.
  NodeTable(const Snapshot& cluster, const Config& config, const Inventory& inventory,
            std::shared_ptr<const Reservations> reservations, std::vector<Name> asked);

  [[nodiscard]] const Inventory& inventory() const { return inventory_; }
  [[nodiscard]] const NodeList& nodes() const { return nodes_; }
  [[nodiscard]] const Node& node(Position node) const { return nodes_[indexes_[node]]; }
  [[nodiscard]] const NodePolicy& policy(Position node) const { return inventory_.policy(indexes_[node]); }
  [[nodiscard]] Position position_of(NodeIndex index) const { return positions_[index]; }
  [[nodiscard]] NodeIndex index_of(Position node) const { return indexes_[node]; }
  [[nodiscard]] std::optional<Position> find(Name name) const;
  void add_nodes_of(const Allocation& allocation, NodeSet& nodes) const;

  [[nodiscard]] const std::vector<Name>& resources() const { return resources_; }
  [[nodiscard]] const std::vector<Name>& asked() const { return asked_; }
  [[nodiscard]] bool is_made_for(const Job& job) const;
  [[nodiscard]] std::span<const Amount> capacity(Position node) const {
    return std::span{capacity_}.subspan(node * resources_.size(), resources_.size());
  }
  [[nodiscard]] Amount procs(Position node) const { return capacity_[node * resources_.size()]; }
  [[nodiscard]] Amounts amounts_of(const Resources& resources) const;
  [[nodiscard]] Timeline empty_timeline() const { return {resources_.size(), capacity_}; }

  [[nodiscard]] const NodeSet& all() const { return all_; }
  [[nodiscard]] const NodeSet& in_service() const { return in_service_; }
  // Those that are not plainly up, or have slots taken by unknown jobs.
  [[nodiscard]] const std::vector<Position>& hindered() const { return hindered_; }
  [[nodiscard]] const Reservations& reservations() const { return *reservations_; }
  // The nodes of one of those.
  [[nodiscard]] const NodeSet& reserved(std::size_t place) const { return reserved_[place]; }
  // The unaccepted restrictions that close some nodes.
  [[nodiscard]] const std::vector<UnappliedRule>& node_rules() const { return node_rules_; }
  // When the resource manager's reservation that the job was submitted to begins and ends. All time for other jobs.
  [[nodiscard]] Window reservation_window(const Request& request) const;

 private:
  void for_each_resource(const Job& job, const auto& visit) const;
  void choose_resources(const Snapshot& cluster);
  void number_nodes();
  void measure_nodes();

  const NodeConfig& config_;
  const Inventory& inventory_;
  const NodeList& nodes_;
  std::shared_ptr<const Reservations> reservations_;
  std::vector<NodeIndex> indexes_;
  std::vector<Position> positions_;
  std::vector<Name> asked_;
  std::vector<Name> resources_;
  std::vector<Amount> capacity_;
  NodeSet all_;
  NodeSet in_service_;
  std::vector<Position> hindered_;
  std::vector<NodeSet> reserved_;
  std::vector<UnappliedRule> node_rules_;
};

// The resource manager deletes the jobs of its reservation when that ends, so none is planned for longer.
inline Seconds walltime_within(Window reservation, Seconds walltime, Instant now) {
  if (reservation.end == end_of_time || now >= reservation.end) return walltime;
  return std::min(walltime, reservation.end - std::max(now, reservation.start));
}

// For an order that depends on nothing but the node: the lower comes first.
double fixed_rank(NodeOrder order, const Inventory& inventory, NodeIndex node);
// Whether nodes that rank alike go from the last that the manager lists to the first.
inline bool goes_backwards(NodeOrder order) {
  return order == NodeOrder::last_available || order == NodeOrder::min_resource;
}

}  // namespace lanai
