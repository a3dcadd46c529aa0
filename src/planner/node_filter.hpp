// Whether a node is of the kind that a task may use, however full it is.
#pragma once

#include <cstddef>
#include <cstdint>
#include <tuple>
#include <unordered_map>
#include <vector>

#include "base/hash.hpp"
#include "planner/machine.hpp"
#include "policy/terms.hpp"

namespace lanai {

// Why a node takes no task of a job. The order is that of the checks.
enum class Obstacle : std::uint8_t {
  feature,
  queue_feature,
  arch,
  opsys,
  queue_hosts,
  time_shared,
  exact_procs,
  standing_reservation,
  outside_reservation,
  too_small,
  down,
  offline,
  avoided,
  overloaded,
  monopolised,
  shared,
  unlisted_work,
  busy,
  promised,
  none,
};

struct Finding {
  Obstacle obstacle = Obstacle::none;
  Name subject;  // the feature, reservation or resource

  friend bool operator==(const Finding&, const Finding&) = default;
};

// All that decides which nodes a group of tasks may use.
struct NodeFilter {
  NodeFilter(const Request& request, const TaskGroup& group, const Terms& terms, const Machine& machine,
             const Config& config);

  [[nodiscard]] std::size_t hash() const;
  friend bool operator==(const NodeFilter&, const NodeFilter&) = default;

  std::optional<Position> host;
  std::vector<Name> features;
  Name arch;
  Name opsys;
  const Access* access;
  bool may_time_share = false;
  Amount exact_procs = 0;
  std::optional<Name> confined_to;  // a reservation; empty for any
};

// The nodes that pass a filter, whether they are in service or not.
struct Selection {
  const NodeFilter* filter = nullptr;
  NodeSet nodes;
  std::size_t size = 0;
  std::size_t size_in_service = 0;
  bool lacks_reservation = false;  // it is confined to one, and none admits it
};

// The nodes that one of a filter's checks turns away.
struct Bar {
  Finding finding;
  const NodeSet* nodes;
};

// Puts each question to the nodes once, however many filters ask it. What it returns lives as long as it does.
class NodeSieve {
 public:
  NodeSieve(const Machine& machine, const Config& config) : machine_{machine}, config_{config} {}

  const Selection& select(NodeFilter wanted);
  // The filter's host, or else every node; and, in the order of Obstacle, what turns some of those away.
  [[nodiscard]] NodeSet candidates(const NodeFilter& filter) const;
  std::vector<Bar> bars(const NodeFilter& filter);

 private:
  using Question = std::tuple<Obstacle, Name, Amount>;
  struct QuestionHash {
    std::size_t operator()(const Question& question) const;
  };

  Bar bar(Finding finding, Amount variant, const auto& fails);
  [[nodiscard]] std::vector<std::size_t> reservations_open_to(const NodeFilter& filter) const;

  const Machine& machine_;
  const Config& config_;
  std::unordered_map<Question, NodeSet, QuestionHash> answers_;
  std::unordered_map<NodeFilter, Selection, OwnHash> selections_;
};

}  // namespace lanai
