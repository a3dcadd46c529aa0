// How to reach a resource manager: an RMCFG line.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/time.hpp"
#include "model/config_location.hpp"

namespace lanai {

enum class Authentication : std::uint8_t { automatic, trqauthd, reserved_port, munge, none };

struct ManagerConfig {
  std::string name;
  Name tag;  // before the ids of its jobs; empty for the first
  Sourced<std::string> type{"PBS", {}};
  std::string host;  // empty for the manager's own default
  std::optional<std::uint16_t> port;
  std::uint16_t event_port = 15004;
  Seconds timeout{9};
  Authentication authentication = Authentication::automatic;
  std::string auth_socket;
  std::string suspend_signal = "suspend";
  std::string accounting_folder;  // empty for the manager's own default
  std::string node_file;
  std::string job_file;
  std::string queue_file;
  std::string program;
  std::string library;
  std::string config_file;
  std::vector<std::string> environment;  // NAME=value

  // As Maui calls one that has no name.
  [[nodiscard]] std::string label() const { return name.empty() ? "base" : name; }

  friend bool operator==(const ManagerConfig&, const ManagerConfig&) = default;
};

}  // namespace lanai
