// The adapter for TORQUE 4.2 to 6.1.
#pragma once

#include "resource_manager.hpp"
#include "torque/connection.hpp"
#include "torque/job_cache.hpp"

namespace lanai::torque {

class Torque final : public ResourceManager {
 public:
  // Connects at the first read. Raising `stop` ends any call at once.
  Torque(ManagerConfig config, const StopFlag* stop) : config_{std::move(config)}, stop_{stop} {}

  Abilities abilities() override {
    return {Ability::requeue, Ability::suspend, Ability::checkpoint, Ability::comment, Ability::notify};
  }
  Reading read(bool nodes_too) override;
  void recall_ended(Instant since, Reading& reading) override;
  std::optional<Refusal> start(const Job& job, const Allocation& allocation) override;
  std::optional<Refusal> act(const Job& job, Act act, std::string_view why) override;
  std::optional<Refusal> comment(const Job& job, std::string_view text) override;

 private:
  template <typename Call>
  auto guarded(const Call& call);
  Reply manage(RequestType type, const Job& job, const Attribute& change);
  void connect();
  Connection& connected();
  void stat(RequestType type, const RecordVisitor& visit);

  ManagerConfig config_;
  const StopFlag* stop_;
  std::unique_ptr<Connection> server_;
  JobCache jobs_;
  std::shared_ptr<const NodeList> nodes_;
  std::vector<NodeLoad> loads_;
};

}  // namespace lanai::torque
