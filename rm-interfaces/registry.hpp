// The adapters, by the TYPE that chooses each.
#pragma once

#include "common/resource_manager.hpp"
#include "model/manager_config.hpp"

namespace lanai {

struct AdapterKind {
  std::string_view type;
  std::string_view attributes;  // those of RMCFG that it heeds, besides TYPE and TIMEOUT
  // It does not yet reach for the server. Throws Error.
  std::shared_ptr<ResourceManager> (*make)(const ManagerConfig&, const Surroundings&);

  [[nodiscard]] bool heeds(std::string_view attribute) const;
};

// These throw Error if there is no adapter of its TYPE.
const AdapterKind& kind_of(const ManagerConfig& config);
std::shared_ptr<ResourceManager> make_manager(const ManagerConfig& config, const Surroundings& surroundings);
// Where the server announces work to the daemon itself; 0 if it does not.
std::uint16_t event_port_of(const ManagerConfig& config);

}  // namespace lanai
