// Node sets: nodes that are alike in a feature, a speed or a size.
#pragma once

#include <deque>
#include <utility>
#include <vector>

#include "sched/resources/node_table.hpp"

namespace lanai {

struct NodeGroup {
  Name name;
  NodeSet outside;
  double speed = 1;  // for the groups by SPEED: the least
};

// What it returns lives as long as it does.
class NodeGroups {
 public:
  NodeGroups(const NodeTable& machine, const NodeSetConfig& config) : machine_{machine}, config_{config} {}

  // In the order in which they are preferred, as far as that does not depend on what is free.
  const std::vector<NodeGroup>& of(const NodeSetRule& rule);
  // For each SPEED, the nodes that are at least as fast. The fastest come first.
  const std::vector<NodeGroup>& by_speed();

 private:
  [[nodiscard]] NodeGroup group(Name name, const auto& belongs) const;
  [[nodiscard]] std::vector<NodeGroup> by_feature(std::vector<Name> features) const;
  [[nodiscard]] std::vector<NodeGroup> by_number(const NodeSetRule& rule) const;

  const NodeTable& machine_;
  const NodeSetConfig& config_;
  std::deque<std::pair<NodeSetRule, std::vector<NodeGroup>>> known_;
  std::vector<NodeGroup> by_speed_;
};

}  // namespace lanai
