// Where the daemon is reached: its Unix socket, SERVERPORT while callers there can be told apart, and HTTPLISTEN.
#pragma once

#include <thread>

#include "api/reception.hpp"
#include "base/mailbox.hpp"
#include "daemon/web_door.hpp"

namespace lanai {

class Doors {
 public:
  // Replaces any socket that is there, and lets every user connect. Throws Error.
  Doors(Home home, const Api& api, Monitor& monitor, Log log);
  Doors(const Doors&) = delete;
  Doors& operator=(const Doors&) = delete;
  ~Doors();

  // After a change of the configuration. It does not wait.
  void reconsider();

 private:
  void mind_port();
  void mind_web();

  Home home_;
  Path socket_;
  Monitor& monitor_;
  const Api& api_;
  Log log_;
  Reception reception_;
  std::optional<HttpServer> local_;
  // These belong to the porter, once it runs.
  std::optional<HttpServer> remote_;
  std::uint16_t port_ = 0;
  std::string last_news_;
  std::optional<WebDoor> web_;
  std::string web_place_;
  std::string web_news_;
  Mailbox chores_;
  std::jthread porter_;
};

}  // namespace lanai
