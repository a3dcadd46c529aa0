// The gate is how Lanai controls which jobs Grid Engine's own scheduler starts, and on which hosts.
//
// The job submission verifier (contrib/gridengine-jsv) makes every job request two resources: lanai_pass=<job number>,
// called its pass, and one lanai_slots per slot. No host offers them, so no job can start. Users cannot change these
// requests, and only a Grid Engine manager can add the resources to a host. To start a job, Lanai gives the chosen
// hosts the job's pass and exactly enough lanai_slots, triggers Grid Engine's scheduler, and removes both again.
//
// The tasks of an array share one pass, so each task also has an operator hold until Lanai starts it. Other waiting
// jobs are held too, which saves Grid Engine's scheduler from trying them.
#pragma once

#include "gridengine/commands.hpp"
#include "model/job.hpp"

namespace lanai::gridengine {

inline constexpr std::string_view pass_complex = "lanai_pass";
inline constexpr std::string_view slots_complex = "lanai_slots";

// Converts Lanai's id of an array task, 12[3], to Grid Engine's, 12.3. Other ids are unchanged.
std::string grid_engine_id(std::string_view id);

// Every method throws Error if the qmaster cannot be reached.
class Gate {
 public:
  explicit Gate(const Commands& commands) : commands_{commands} {}

  // Puts an operator hold on the jobs, which are given by their Grid Engine ids.
  void hold(const Words& jobs) const;
  // Removes lanai_pass and lanai_slots from the hosts.
  void close(const Words& hosts) const;
  // Removes lanai_pass from the queues.
  void close_queues(const Words& queues) const;
  // Opens the gate, waits for the job to start, and closes the gate. Returns nullopt if the job started. `slots` gives
  // each host's lanai_slots: the slots of the gated jobs that run there, plus this job's. If `queues` is not empty, the
  // pass goes on those queues instead of the hosts, which keeps the job out of the hosts' other queues.
  [[nodiscard]] std::optional<Refusal> start_job(const Job& job, const Allocation& slots, const Words& queues) const;

 private:
  [[nodiscard]] std::optional<Refusal> open(const Job& job, const Allocation& slots, const Words& queues) const;
  [[nodiscard]] std::optional<Refusal> await_start(const Job& job) const;
  [[nodiscard]] bool still_waits(const Job& job) const;

  const Commands& commands_;
};

}  // namespace lanai::gridengine
