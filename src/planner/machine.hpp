// The nodes as dense tables: the resources that matter, their amounts, standing reservations, allocation order.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "config/config.hpp"
#include "planner/timeline.hpp"

namespace lanai {

// Nodes are numbered by Position. Those in standing reservations come first, so that a reservation draws the jobs that
// it admits and leaves the open nodes to the rest. Otherwise the order is NODEALLOCATIONPOLICY's.
class Machine {
 public:
  // It tracks only the resources that a queued job asks for, or that are `asked` for already. Nor does it track a size
  // that no node reports, which is then no obstacle.
  Machine(const Snapshot& cluster, const Config& config, std::vector<Name> asked = {});

  [[nodiscard]] const NodeList& nodes() const { return *nodes_; }
  [[nodiscard]] const Node& node(Position node) const { return (*nodes_)[indexes_[node]]; }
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
  // The nodes of any standing reservation, and of one, by its place in the Config.
  [[nodiscard]] const NodeSet& reserved() const { return reserved_; }
  [[nodiscard]] const NodeSet& reservation(std::size_t place) const { return reservations_[place]; }

 private:
  void choose_resources(const Snapshot& cluster);
  void number_nodes(const Config& config);
  void measure_nodes();

  std::shared_ptr<const NodeList> nodes_;
  std::vector<NodeIndex> indexes_;
  std::vector<Position> positions_;
  std::vector<Name> asked_;
  std::vector<Name> resources_;
  std::vector<Amount> capacity_;
  NodeSet all_;
  NodeSet in_service_;
  std::vector<Position> hindered_;
  NodeSet reserved_;
  std::vector<NodeSet> reservations_;
};

}  // namespace lanai
