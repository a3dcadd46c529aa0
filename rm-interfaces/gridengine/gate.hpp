// How Lanai decides what Grid Engine's own scheduler may start.
//
// The JSV makes every job ask for lanai_pass=<its number>, which no host has, and for one lanai_slots with each slot.
// Users cannot change that, and only a manager can give it to a host. To start a job, Lanai gives its hosts that pass
// and just so many slots, has the scheduler run, and takes both away again. An array's tasks share a pass, so each also
// has an operator's hold until its turn. Other waiting jobs have one too, which saves the scheduler from trying them.
#pragma once

#include "gridengine/commands.hpp"
#include "model/job.hpp"

namespace lanai::gridengine {

inline constexpr std::string_view pass_complex = "lanai_pass";
inline constexpr std::string_view slots_complex = "lanai_slots";

// 12.3 for 12[3].
std::string own_id(std::string_view id);

// All throw Error if the master is lost.
class Gate {
 public:
  explicit Gate(const Commands& commands) : commands_{commands} {}

  void hold(const Words& jobs) const;
  void close(const Words& hosts) const;
  void close_queues(const Words& queues) const;
  // `slots` is how many each host is to have in use by jobs that came through the gate, with this one.
  // With `queues`, the pass goes to them and not to the hosts, which keeps the job out of the hosts' other queues.
  [[nodiscard]] std::optional<Refusal> let_through(const Job& job, const Allocation& slots, const Words& queues) const;

 private:
  [[nodiscard]] std::optional<Refusal> open(const Job& job, const Allocation& slots, const Words& queues) const;
  [[nodiscard]] std::optional<Refusal> await_start(const Job& job) const;
  [[nodiscard]] bool still_waits(const Job& job) const;

  const Commands& commands_;
};

}  // namespace lanai::gridengine
