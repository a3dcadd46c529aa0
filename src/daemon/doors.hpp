// Where commands reach the daemon: its Unix socket, and SERVERPORT while callers there can be told apart.
#pragma once

#include <thread>

#include "api/reception.hpp"
#include "daemon/mailbox.hpp"

namespace lanai {

class Doors {
 public:
  // Replaces any socket that is there, and lets every user connect. Throws Error.
  Doors(Path socket, const Api& api, Log log);
  Doors(const Doors&) = delete;
  Doors& operator=(const Doors&) = delete;
  ~Doors();

  // After a change of the configuration. It does not wait.
  void reconsider();

 private:
  void mind_port();

  Path socket_;
  const Api& api_;
  Log log_;
  Reception reception_;
  std::optional<HttpServer> local_;
  // These three belong to the porter, once it runs.
  std::optional<HttpServer> remote_;
  std::uint16_t port_ = 0;
  std::string last_news_;
  Mailbox chores_;
  std::jthread porter_;
};

}  // namespace lanai
