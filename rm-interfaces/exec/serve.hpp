// The program's side: serves an adapter on the standard input and output.
#pragma once

#include "common/resource_manager.hpp"
#include "model/manager_config.hpp"

namespace lanai::child {

// Its calls may block, as the daemon keeps their deadlines.
class ServedAdapter : public ResourceManager {
 public:
  [[nodiscard]] virtual Dialect dialect() const = 0;
  // When this descriptor can be read, `take_event` is called, and the daemon is woken. -1 for none.
  [[nodiscard]] virtual int event_source() const { return -1; }
  virtual void take_event() {}
};

using MakeAdapter = std::unique_ptr<ServedAdapter> (*)(const ManagerConfig& config, bool read_only);

// Ends the program when its input ends. Returns its exit status if it cannot begin.
int serve(MakeAdapter make);

template <typename Adapter>
int serve() {
  return serve([](const ManagerConfig& config, bool read_only) -> std::unique_ptr<ServedAdapter> {
    return std::make_unique<Adapter>(config, read_only);
  });
}

}  // namespace lanai::child
