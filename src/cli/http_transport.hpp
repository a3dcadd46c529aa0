// HTTP to the daemon: over its Unix socket where that answers, and else over TCP with a MUNGE credential.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "base/time.hpp"
#include "config/config.hpp"
#include "config/home.hpp"

namespace lanai {

// As the command line has it.
struct Destination {
  std::string config_file;
  std::string host;
  std::optional<std::uint16_t> port;
};

class HttpTransport {
 public:
  explicit HttpTransport(const Destination& destination);

  // An empty `body` makes it a GET. It asks again while it is told to, until CLIENTTIMEOUT. Throws Error.
  std::string exchange(const std::string& target, const std::string& body);
  void be_patient() { config_.client_timeout = forever; }
  [[nodiscard]] const Home& home() const { return home_; }

 private:
  struct Reply {
    long status = 0;
    std::string text;
    Seconds retry_after{};
  };

  Reply send(const std::string& target, const std::string& body);
  Reply send_remotely(const std::string& target, const std::string& body);
  Reply transfer(const std::string& target, const std::string& body, const std::string& credential);

  Home home_;
  Config config_;
  std::string address_;  // host:port; empty if only the socket will do
  bool is_local_;
  std::string realm_;
  SteadyTime deadline_;
  std::unique_ptr<void, void (*)(void*)> curl_;
};

// For a path segment or a query's value.
std::string url_escaped(std::string_view text);

}  // namespace lanai
