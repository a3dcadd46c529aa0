// What a job asks of nodes: groups of identical tasks, and how they may be laid out.
#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "base/boxed.hpp"
#include "model/job_constraints.hpp"

namespace lanai {

// The widest request that is read. It keeps every product of a count and an amount far from overflow.
inline constexpr Amount max_procs_per_job = 100'000'000;
// A job beyond one of these is held, so that no request costs a pass more than a fixed amount.
inline constexpr std::size_t max_parts_per_job = 10'000;
inline constexpr std::size_t max_unlike_parts_per_job = 32;  // of those that name no host
inline constexpr std::size_t max_names_per_list = 64;        // of resources, features, partitions or extensions
inline constexpr std::size_t max_hosts_per_job = 100'000;
inline constexpr std::size_t max_dependencies_per_job = 10'000;

// A task is what must sit on one node, so `nodes=2:ppn=4` is two tasks of four processors.
struct TaskGroup {
  Amount count = 1;
  Resources each{{resource::procs, 1}};
  Name host;  // the node that it must be on; if no node has this name, a feature, as in PBS
  std::vector<Name> features;
  Amount max_per_node = 0;  // 0 for no bound
  Amount least_memory = 0;  // that a node must have in all
  bool leads = false;       // it is one task, split off from the next group because the first node needs more
  bool by_node = false;     // asked for in nodes, which JOBNODEMATCHPOLICY can take literally
  bool whole_node = false;  // each task has a node to itself, with all of its processors

  friend bool operator==(const TaskGroup&, const TaskGroup&) = default;
};

// Whether the tasks of two groups are interchangeable, so that the groups differ at most in their counts.
bool are_alike(const TaskGroup& one, const TaskGroup& other);

struct Request {
  std::vector<TaskGroup> groups;
  Name arch;
  Name opsys;
  bool exclusive = false;       // shares its nodes with no other job
  bool separate_nodes = false;  // no two of its groups share a node
  bool single_node = false;     // may run on a time-shared node
  bool needs_reservation = false;
  Name reservation;  // with needs_reservation: the one it must run in, or empty for any
  Flags flags;
  Boxed<JobConstraints> constraints;

  [[nodiscard]] Amount total(Name resource) const;
  // For a job that is given so many processors.
  [[nodiscard]] Amount total(Name resource, Amount procs) const;
  // The request as it is at another of its widths. Nullopt if that is none that it can take.
  [[nodiscard]] std::optional<Request> at_width(Amount procs) const;
  [[nodiscard]] Amount procs() const { return total(resource::procs); }
  // The nodes asked for by number or name; 0 when the request leaves that open.
  [[nodiscard]] Amount node_count() const;
  // The same, as Maui's limits and priorities count them: nodes=N by itself is N processors anywhere.
  [[nodiscard]] Amount fixed_node_count(bool exact_node) const;
  // How many differently shaped parts it asks for by number, as ENABLEMULTIREQJOBS counts them.
  [[nodiscard]] std::size_t numbered_parts() const;
  [[nodiscard]] std::size_t hash() const;

  // The task on the first node, which becomes a group of its own if it is not.
  TaskGroup& lead();

  friend bool operator==(const Request&, const Request&) = default;
};

}  // namespace lanai
