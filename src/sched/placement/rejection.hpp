// Why a node takes no task of a job.
#pragma once

#include <cstdint>

#include "model/config_location.hpp"

namespace lanai {

// The order is that of the checks.
enum class RejectReason : std::uint8_t {
  other_manager,
  partition,
  other_host,
  feature,
  queue_feature,
  arch,
  opsys,
  queue_hosts,
  unlisted_host,
  node_set,
  too_slow,
  small_first_node,
  time_shared,
  no_multinode_jobs,
  exact_procs,
  standing_reservation,
  outside_reservation,
  unapplied_rule,
  too_small,
  down,
  offline,
  avoided,
  overloaded,
  reserved,
  outside_period,
  loaded,
  monopolised,
  shared,
  unlisted_work,
  busy,
  promised,
  partly_reserved,
  reservation_full,
  other_user,
  node_limit,
  none,
};

struct NodeRejection {
  RejectReason obstacle = RejectReason::none;
  Name subject;                            // the feature, reservation or resource
  const ConfigLocation* origin = nullptr;  // of the rule, in the Config or the Reservation

  friend bool operator==(const NodeRejection&, const NodeRejection&) = default;
};

}  // namespace lanai
