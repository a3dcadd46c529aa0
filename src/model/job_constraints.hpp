// What a job, or a site on its behalf, can ask for besides tasks.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/flag_set.hpp"
#include "model/resources.hpp"

namespace lanai {

enum class Flag : std::uint8_t {
  preemptor,
  preemptee,
  preemptee_over_soft_limit,
  restartable,
  dedicated,       // shares no node
  in_reservation,  // runs nowhere else
  span,            // may cross partitions
  no_queue,        // starts at once, or is cancelled
  no_backfill,
  no_reservation,
  always_reserved,
  ignore_hosts,
};
using Flags = FlagSet<Flag>;
// In that order.
inline constexpr std::array<std::string_view, 12> flag_names{
    "PREEMPTOR", "PREEMPTEE", "PREEMPTSPV", "RESTARTABLE",   "DEDICATEDNODE", "ADVRES",
    "SPAN",      "NOQUEUE",   "NOBF",       "NORESERVATION", "RESERVEALWAYS", "IGNHOSTLIST"};
std::vector<std::string> names_of(Flags flags);

enum class NodeOrder : std::uint8_t {
  last_available,
  first_available,
  min_resource,
  fastest,
  max_balance,
  cpu_load,
  priority,
};

// In that order.
inline constexpr std::array<std::string_view, 7> node_order_words{
    "LASTAVAILABLE", "FIRSTAVAILABLE", "MINRESOURCE", "FASTEST", "MAXBALANCE", "CPULOAD", "PRIORITY"};
// By Maui's word, in upper case.
std::optional<NodeOrder> node_order_named(std::string_view word);

// Keeps a job on nodes that are alike.
struct NodeSetRule {
  enum class Policy : std::uint8_t { none, one_of, first_of, any_of };
  enum class Attribute : std::uint8_t { none, feature, proc_speed, memory };

  Policy policy = Policy::none;
  Attribute attribute = Attribute::none;
  std::vector<Name> names;  // empty for all that the nodes have
  bool binding = false;     // whatever NODESETDELAY says

  friend bool operator==(const NodeSetRule&, const NodeSetRule&) = default;
};

// A queue that suits a job, and the hosts that the job may use in it.
struct QueueChoice {
  Name queue;
  std::vector<Name> hosts;
  friend bool operator==(const QueueChoice&, const QueueChoice&) = default;
};

struct JobConstraints {
  std::vector<Name> partitions;  // any of these
  std::vector<Name> hosts;       // only these
  std::vector<Name> preferred_features;
  std::optional<NodeSetRule> node_set;
  std::optional<NodeOrder> node_order;
  std::vector<Amount> other_widths;  // numbers of processors that would do as well
  Resources generic;                 // for the job as a whole: from the cluster's pool, or else on its first node
  Name software;                     // one of those that it needs even if the site has declared none
  Resources totals;                  // what the resource manager's own limits count for the whole job
  std::vector<Name> restrictions;    // the parts of the request that limit where or when it runs, and are not applied
  std::vector<Name> subject_to;      // the UnappliedRules that cover it, of those that have only_listed_jobs
  std::vector<QueueChoice> queues;   // for a waiting job that has no class, because several queues suit it

  friend bool operator==(const JobConstraints&, const JobConstraints&) = default;
};

}  // namespace lanai
