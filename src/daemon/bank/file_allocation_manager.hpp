// AMCFG TYPE=FILE: refuses nothing, and writes a line for each event, in Maui's layout.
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
  std::optional<std::string> post(const PendingTransaction& posting) override;

 private:
  [[nodiscard]] std::string line_for(const PendingTransaction& posting) const;
  [[nodiscard]] std::string tail() const;
  void append(const std::string& line) const;

  AmConfig config_;
  Path file_;
};

}  // namespace lanai
