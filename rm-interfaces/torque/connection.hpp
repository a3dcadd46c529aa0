// One authenticated connection to pbs_server.
#pragma once

#include <cstdint>
#include <string>

#include "base/os/socket.hpp"
#include "model/manager_config.hpp"
#include "torque/dis.hpp"

namespace lanai::torque {

struct Address {
  std::string host;
  std::uint16_t port = 15001;
};

// From RMCFG, or else where TORQUE's own commands look.
Address server_address(const ManagerConfig& config);

// After a TransportError, a late reply could pass for the next one, so the Connection must be destroyed.
class Connection {
 public:
  // Tries each way of authenticating that the configuration allows. Throws Error.
  Connection(const ManagerConfig& config, const StopFlag* stop);

  [[nodiscard]] RequestWriter request(RequestType type) const { return {type, user_}; }
  Reply call(const RequestWriter& request, const RecordVisitor& visit = {});

  // The server hangs up on idle connections.
  [[nodiscard]] bool was_closed() const { return socket_->has_input(); }
  // Reads the server's own attributes again. Throws Error.
  void stat_server();
  // As they were last read.
  [[nodiscard]] const Record& server() const { return server_; }
  [[nodiscard]] const std::string& user() const { return user_; }

 private:
  void connect(Authentication method);
  void ask_trqauthd();
  void present_munge_credential();
  [[nodiscard]] Deadline deadline() const { return {SteadyClock::now() + config_.timeout, stop_}; }

  ManagerConfig config_;
  const StopFlag* stop_;
  Address address_;
  std::string user_;
  std::unique_ptr<Socket> socket_;
  Record server_;
};

// Throws Error, naming the version, unless it is TORQUE 4.2.4 to 6.1. Earlier ones cannot select jobs by an attribute.
void require_supported_version(std::string_view version);
std::string describe(const Reply& reply);

}  // namespace lanai::torque
