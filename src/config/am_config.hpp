// The settings for the allocation manager (AMCFG): the outside service, such as Gold, that holds each account's funds
// and is charged for its jobs. Maui also calls it the bank.
#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "base/time.hpp"
#include "model/config_location.hpp"

namespace lanai {

struct AmConfig {
  enum class Type : std::uint8_t { none, gold, file };  // `file` only writes each transaction to a file
  // What happens to a job that is due to start while the allocation manager is failing (JFACTION). `cancel` also
  // cancels a job that it refuses.
  enum class OnFailure : std::uint8_t { start, defer, cancel };

  std::string name;  // the index of AMCFG[name]; empty if only Maui 3.0's BANK parameters are used
  Sourced<Type> type;
  std::string host;  // Gold's host; for Type::file, the file's path; empty for the default
  std::uint16_t port = 40560;
  Seconds timeout{9};                 // of each request
  bool charges_removed_jobs = false;  // CHARGEPOLICY DEBITALL...: also charge runs cut short by others than the owner
  bool charges_cpu_time = false;  // CHARGEPOLICY ...CPU: Type::file charges CPU time; Gold is always told the walltime
  Sourced<OnFailure> on_failure;
  std::string fallback_account;  // tried if the job's account is refused; "+x" means that account with the suffix x
  bool appends_machine = false;  // append @ and the resource manager's name to each account
  std::map<std::string, std::string> keys;  // the secret keys from CLIENTCFG[AM:name] CSKEY, by name

  [[nodiscard]] bool is_on() const { return type.value != Type::none; }
  // The name to show in messages.
  [[nodiscard]] std::string label() const { return name.empty() ? "bank" : name; }
  // This allocation manager's secret key, or empty if none is given. If it has no name, a sole key is taken as its key.
  [[nodiscard]] std::string key() const {
    const auto found = name.empty() && keys.size() == 1 ? keys.begin() : keys.find(name);
    return found != keys.end() ? found->second : "";
  }

  friend bool operator==(const AmConfig&, const AmConfig&) = default;
};

}  // namespace lanai
