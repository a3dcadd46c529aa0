// The allocation manager of AMCFG TYPE=FILE. It refuses nothing, and only appends a line in Maui's layout to a file for
// each lien (funds set aside for a job), charge and release. The file's path is the configured host, by default am.log,
// and is relative to the folder of maui.cfg.
#pragma once

#include "daemon/bank/allocation_manager.hpp"

namespace lanai {

class FileAllocationManager final : public AllocationManager {
 public:
  FileAllocationManager(AmConfig config, const Path& home)
      : config_{std::move(config)}, file_{home / (config_.host.empty() ? "am.log" : config_.host)} {}

  Name default_account(Name /*user*/) override { return {}; }
  std::optional<Denial> reserve(const Bill& bill) override;
  bool has_charged(const PendingTransaction& charge) override;
  std::optional<std::string> post(const PendingTransaction& transaction) override;

 private:
  [[nodiscard]] std::string line_for(const PendingTransaction& transaction) const;
  [[nodiscard]] std::string tail() const;
  void append(const std::string& line) const;

  AmConfig config_;
  Path file_;
};

}  // namespace lanai
