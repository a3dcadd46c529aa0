// AMCFG TYPE=FILE: refuses nothing, and writes a line for each event, in Maui's layout.
#pragma once

#include "bank/bank.hpp"

namespace lanai {

class FileBank final : public Bank {
 public:
  FileBank(BankConfig config, const Path& home)
      : config_{std::move(config)}, file_{home / (config_.host.empty() ? "am.log" : config_.host)} {}

  Name default_account(Name /*user*/) override { return {}; }
  std::optional<Denial> reserve(const Bill& bill) override;
  bool has_charged(const Posting& charge) override;
  std::optional<std::string> post(const Posting& posting) override;

 private:
  [[nodiscard]] std::string line_for(const Posting& posting) const;
  [[nodiscard]] std::string tail() const;
  void append(const std::string& line) const;

  BankConfig config_;
  Path file_;
};

}  // namespace lanai
