// What a limit counts.
#pragma once

#include <cstdint>
#include <optional>

#include "model/credentials.hpp"
#include "model/resources.hpp"

namespace lanai {

enum class Quantity : std::uint8_t {
  jobs,
  procs,
  nodes,  // as Maui counts them: see Request::fixed_node_count()
  walltime,
  proc_seconds,
  equivalents,
  resource,
  requested_nodes,  // as TORQUE counts them, in nodect
};

// Processor equivalents are counted in hundredths.
inline constexpr Amount parts_of_equivalent = 100;

struct Measure {
  Quantity what = Quantity::jobs;
  Name resource;  // for Quantity::resource

  friend bool operator==(const Measure&, const Measure&) = default;
};

// All that runs, all that is eligible and waits, or each job by itself.
enum class Scope : std::uint8_t { running, waiting, one_job };
enum class LimitLevel : std::uint8_t { soft, hard };

struct LimitKey {
  Credential who;
  Credential and_also = whole_system;  // the second dimension: only the jobs that have both count
  Measure measure;
  Scope scope = Scope::running;
  // For a resource manager's own limit: only its jobs count, and only those of the project if that is not empty.
  std::optional<Name> manager;
  Name project;

  [[nodiscard]] bool counts(const Credentials& credentials) const {
    return credentials.include(who) && credentials.include(and_also) &&
           credentials.manager == manager.value_or(credentials.manager) &&
           (project.empty() || credentials.project == project);
  }
  [[nodiscard]] std::size_t hash() const {
    std::size_t seed = who.hash();
    mix_hash(seed, and_also.hash(), measure.what, measure.resource, scope, project);
    return seed;
  }
  friend bool operator==(const LimitKey&, const LimitKey&) = default;
};

}  // namespace lanai
