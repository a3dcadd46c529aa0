// What the configuration grants and forbids a set of credentials, worked out once for all jobs that share them.
#pragma once

#include <cstddef>
#include <unordered_map>
#include <vector>

#include "model/snapshot.hpp"
#include "sched/policy/priority.hpp"

namespace lanai {

struct EffectivePolicy {
  std::size_t number = 0;   // counts from 0 in its book
  Credentials credentials;  // as granted
  bool qos_denied = false;  // it asked for a QOS that exists, and may not use it
  const Queue* queue = nullptr;
  bool scheduling = true;                      // its resource manager lets jobs start
  std::vector<const UnappliedRule*> blockers;  // the unaccepted restrictions that may cover its jobs on every node
  Flags flags;
  Seconds default_walltime{};
  bool default_is_enforced = true;  // else it is only a bound, taken for planning
  Limits limits;
  PriorityTerms priority;
  std::vector<std::size_t> caps;      // places in Shares
  std::optional<std::size_t> bucket;  // its place in the Config

  [[nodiscard]] Seconds walltime_of(const Job& job) const {
    return std::max(job.walltime.value_or(default_walltime), Seconds{1});
  }
};

// The first that names the QOS, or else the first that is for all.
std::optional<std::size_t> bucket_of(const Config& config, Name qos);

// It also holds what the terms point into.
class EffectivePolicies {
 public:
  EffectivePolicies(const Snapshot& cluster, const Config& config, const Inventory& inventory);

  // Whether the cluster has the queues and the rules that the book was made from.
  [[nodiscard]] bool is_for(const Snapshot& cluster) const;

  // The reference lives as long as the book.
  const EffectivePolicy& of(const Credentials& credentials);
  const EffectivePolicy& of(const Job& job) { return of(credentials_of(job)); }

  [[nodiscard]] std::size_t size() const { return terms_.size(); }

  Usage usage;
  Shares shares;
  Priorities priorities;

 private:
  std::vector<Queue> queues_;
  std::unordered_map<Name, ServerRules> rules_;  // by manager
  const Config& config_;
  std::unordered_map<Credentials, EffectivePolicy, OwnHash> terms_;
};

}  // namespace lanai
