// The adapter for IBM LoadLeveler, through its API for external schedulers. It can start and cancel steps. The API's
// calls block, so the adapter runs in the child process lanai-loadleveler.
#pragma once

#include <map>

#include "exec/serve.hpp"
#include "loadleveler/steps.hpp"

namespace lanai::loadleveler {

class LoadLeveler final : public child::ServedAdapter {
 public:
  // `read_only` is unused, as connecting to LoadLeveler and polling it change nothing there.
  LoadLeveler(const ManagerConfig& config, bool read_only);

  Capabilities capabilities() override { return {}; }
  [[nodiscard]] Dialect dialect() const override { return {"LoadLeveler", "llhold -r", "", "llhold -r", "", false}; }

  // Always lists the nodes, whatever `refresh_nodes` says.
  PollResult read(bool refresh_nodes) override;
  std::optional<Refusal> start(const Job& job, const Allocation& allocation) override;
  std::optional<Refusal> act(const Job& job, JobAction action, std::string_view why) override;

 private:
  std::map<std::string, Step> steps_;  // from the last poll, by Job::id
};

}  // namespace lanai::loadleveler
