// The registry of adapters: maps each RMCFG TYPE to the adapter that serves it. The daemon creates its adapters here,
// and the configuration check asks which RMCFG attributes each adapter uses.
#pragma once

#include "common/resource_manager.hpp"
#include "model/manager_config.hpp"

namespace lanai {

struct AdapterKind {
  std::string_view type;        // the value of RMCFG TYPE
  std::string_view attributes;  // the RMCFG attributes that the adapter uses, separated by spaces
  // Creates the adapter, without contacting the server. Throws Error.
  std::shared_ptr<ResourceManager> (*make)(const ManagerConfig&, const AdapterContext&);

  // Whether `attribute` is in `attributes`, or is common to all adapters (TYPE, TIMEOUT and MINETIME).
  [[nodiscard]] bool uses_attribute(std::string_view attribute) const;
};

// These three functions throw Error if no adapter serves the configuration's TYPE.
const AdapterKind& adapter_kind_of(const ManagerConfig& config);
// Creates the adapter, wrapped in a TaggedManager if the configuration has a tag, as every resource manager but the
// first does.
std::shared_ptr<ResourceManager> make_adapter(const ManagerConfig& config, const AdapterContext& context);
// The TCP port (RMCFG EPORT) on which the daemon listens for the server's notifications of new work; 0 for none.
std::uint16_t event_port_of(const ManagerConfig& config);

}  // namespace lanai
