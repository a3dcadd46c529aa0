// Where the daemon is reached: its Unix socket, SERVERPORT while callers there can be told apart, and HTTPLISTEN.
#pragma once

#include <thread>

#include "base/os/task_queue.hpp"
#include "daemon/api/request_dispatcher.hpp"
#include "daemon/web_listener.hpp"

namespace lanai {

class Listeners {
 public:
  // Replaces any socket that is there, and lets every user connect. Throws Error.
  Listeners(Home home, const Api& api, Monitor& monitor, Log log);
  Listeners(const Listeners&) = delete;
  Listeners& operator=(const Listeners&) = delete;
  ~Listeners();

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
  RequestDispatcher reception_;
  std::optional<HttpServer> local_;
  // These belong to the porter, once it runs.
  std::optional<HttpServer> remote_;
  std::uint16_t port_ = 0;
  std::string last_news_;
  std::optional<WebListener> web_;
  std::string web_place_;
  std::string web_news_;
  TaskQueue chores_;
  std::jthread porter_;
};

}  // namespace lanai
