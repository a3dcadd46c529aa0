// What NODECFG and the node parameters say.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/config_location.hpp"
#include "model/job_constraints.hpp"

namespace lanai {

enum class NodeTerm : std::uint8_t {
  procs,
  memory,
  swap,
  disk,
  free_procs,
  free_memory,
  free_swap,
  free_disk,
  load,
  jobs,
  usage,
  speed,
  priority,
  preferred,
  affinity,
};
// In that order.
inline constexpr std::array<std::string_view, 15> node_term_words{
    "CPROCS", "CMEM",     "CSWAP", "CDISK", "APROCS",   "AMEM", "ASWAP",      "ADISK",
    "LOAD",   "JOBCOUNT", "USAGE", "SPEED", "PRIORITY", "PREF", "RESAFFINITY"};

// PRIORITYF, as a coefficient for each term.
struct NodeFormula {
  double& operator[](NodeTerm term) { return coefficients.at(static_cast<std::size_t>(term)); }
  double operator[](NodeTerm term) const { return coefficients.at(static_cast<std::size_t>(term)); }

  std::array<double, node_term_words.size()> coefficients{};
};

// On what runs on one node.
struct NodeLimit {
  enum class Of : std::uint8_t { all, each_user, each_group, one_class, one_job };

  Of of = Of::all;
  bool in_jobs = false;  // else in processors
  bool in_percent = false;
  Name queue;
  Sourced<double> most;

  [[nodiscard]] bool is_about_the_same(const NodeLimit& other) const {
    return of == other.of && in_jobs == other.in_jobs && queue == other.queue;
  }
};

struct NodePolicy {
  ConfigLocation origin;  // of its first line
  std::optional<Name> partition;
  std::optional<Name> type;
  std::optional<double> speed;
  std::optional<Amount> proc_speed;
  std::optional<std::int64_t> priority;
  std::optional<NodeFormula> formula;
  std::optional<Amount> free_disk;
  std::optional<std::int64_t> frame;
  std::optional<std::int64_t> slot;
  Maybe<double> max_load;
  std::vector<Name> features;
  std::map<Name, Sourced<Amount>> resources;  // generic ones, and sizes that stand in for those reported
  std::vector<NodeLimit> limits;
};

enum class NodeAccess : std::uint8_t { shared, single_user, single_job, single_task };
enum class Availability : std::uint8_t { combined, dedicated, utilised };
enum class SetChoice : std::uint8_t { min_loss, best_fit, worst_fit, best_resource };

struct NodeSetConfig {
  Sourced<NodeSetRule> rule;
  SetChoice choice = SetChoice::min_loss;
  double tolerance = 0;
  bool binding = false;
};

struct NodeConfig {
  std::map<Name, NodePolicy> named;  // each with what it leaves unset taken from the defaults
  NodePolicy defaults;
  std::map<Name, Sourced<Amount>> licences;  // NODECFG[GLOBAL]
  std::string partition_header;
  std::string speed_header;
  std::string type_header;

  NodeOrder order = NodeOrder::last_available;
  std::map<Name, NodeOrder> order_in_partition;
  NodeSetConfig sets;
  Sourced<NodeAccess> access;
  bool count_node_seconds = false;
  bool scale_walltime = false;
  Sourced<bool> multi_node_jobs{true, {}};

  std::map<Name, Sourced<Availability>> availability;  // by resource
  double untracked_load_factor = 1.2;
  bool load_limits_procs = false;  // else MAXLOAD closes the node
  double proc_overcommit = 1;
  double memory_overcommit = 1;

  [[nodiscard]] Availability availability_of(Name resource) const {
    const auto entry = availability.find(resource);
    return entry != availability.end() ? entry->second.value : Availability::combined;
  }
  [[nodiscard]] bool any_policy(const auto& test) const {
    return test(defaults) || std::ranges::any_of(named, [&](const auto& entry) { return test(entry.second); });
  }
  [[nodiscard]] bool has_term(NodeTerm term) const {
    return any_policy([&](const NodePolicy& policy) { return policy.formula && (*policy.formula)[term] != 0; });
  }
};

}  // namespace lanai
