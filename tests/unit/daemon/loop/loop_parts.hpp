// What a test of one part of the loop needs around that part: a LoopContext over a store in memory, a ClusterView, a
// simulated cluster to poll, and a clock that the test moves.
#pragma once

#include "daemon/loop/cluster_view.hpp"
#include "sim/simulated_cluster.hpp"
#include "support/memory_state_store.hpp"
#include "support/rig.hpp"

namespace lanai::test {

struct LoopParts {
  // Each node has four processors.
  explicit LoopParts(std::string_view config = "", int nodes = 1)
      : context{config_of(config),
                {store, {}, logger()},
                logger(),
                [this](ProgramCall call) { programs.push_back(std::move(call)); }},
        server{idle_cluster(nodes), [this] { return now().wall; }} {}

  [[nodiscard]] Moment now() const { return {epoch + elapsed, SteadyTime{1h + elapsed}}; }
  Log logger() {
    return [this](LogLevel /*level*/, std::string_view line) { log.append(line) += '\n'; };
  }

  // Jobs are numbered from 1.
  void submit(std::string_view resources, std::string_view attributes = "") {
    server.submit(job_of(std::to_string(++job_count), resources, attributes, now().wall));
  }
  const Snapshot& poll() {
    cluster.merger.update(0, server.read(true).cluster);
    cluster.update_cluster();
    return *cluster.cluster();
  }
  // Polls, and makes a View without acting.
  std::shared_ptr<const View> look() {
    poll();
    cluster.refresh(now().wall);
    return cluster.view();
  }
  // As the latest poll has it.
  [[nodiscard]] std::shared_ptr<const Job> job(std::string_view id) const {
    return cluster.cluster()->jobs()[cluster.cluster()->find_job(id).value()];
  }
  [[nodiscard]] JobRecord stored_record(const std::string& id) const {
    return store.stored.draft(id, job(id)->created);
  }

  Seconds elapsed{};
  int job_count = 0;
  std::string log;
  std::vector<ProgramCall> programs;
  MemoryStateStore store;
  LoopContext context;
  ClusterView cluster{context};
  sim::SimulatedCluster server;
};

}  // namespace lanai::test
