// The allocation manager: the AMCFG line, and its key.
#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "base/time.hpp"
#include "model/config_location.hpp"

namespace lanai {

struct AmConfig {
  enum class Type : std::uint8_t { none, gold, file };
  enum class OnFailure : std::uint8_t { start, defer, cancel };

  std::string name;
  Sourced<Type> type;
  std::string host;  // or the file
  std::uint16_t port = 40560;
  Seconds timeout{9};
  bool charges_removed_jobs = false;
  bool charges_cpu_time = false;
  Sourced<OnFailure> on_failure;
  std::string fallback_account;  // one that begins with + is added to the job's own
  bool appends_machine = false;
  std::map<std::string, std::string> keys;  // by the name after AM: in CLIENTCFG

  [[nodiscard]] bool is_on() const { return type.value != Type::none; }
  [[nodiscard]] std::string label() const { return name.empty() ? "bank" : name; }
  // Empty if there is none. The old parameters give the allocation manager no name.
  [[nodiscard]] std::string key() const {
    const auto found = name.empty() && keys.size() == 1 ? keys.begin() : keys.find(name);
    return found != keys.end() ? found->second : "";
  }

  friend bool operator==(const AmConfig&, const AmConfig&) = default;
};

}  // namespace lanai
