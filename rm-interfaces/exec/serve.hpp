// The child's side of exec/protocol.hpp: the main loop of an adapter program such as lanai-openpbs. It reads requests
// on the standard input, calls the adapter, and writes the answers on the standard output.
#pragma once

#include "common/resource_manager.hpp"
#include "model/manager_config.hpp"

namespace lanai::child {

// An adapter that serve() can run. Its calls may block, because the daemon kills the process when a call is late.
class ServedAdapter : public ResourceManager {
 public:
  [[nodiscard]] virtual Dialect dialect() const = 0;
  // A descriptor to watch, or -1 for none. When it is readable, take_event() is called and the daemon is asked to poll.
  [[nodiscard]] virtual int event_source() const { return -1; }
  virtual void take_event() {}
};

using MakeAdapter = std::unique_ptr<ServedAdapter> (*)(const ManagerConfig& config, bool read_only);

// Exits the process when the input ends. Returns an exit status only if it cannot begin, as when run from a terminal.
int serve(MakeAdapter make);

template <typename Adapter>
int serve() {
  return serve([](const ManagerConfig& config, bool read_only) -> std::unique_ptr<ServedAdapter> {
    return std::make_unique<Adapter>(config, read_only);
  });
}

}  // namespace lanai::child
