// HTTP on one listening socket. One thread moves the bytes of all connections, and never waits for any of them.
#pragma once

#include <sys/types.h>

#include <functional>
#include <memory>

#include "base/os/file.hpp"
#include "daemon/api/request.hpp"

namespace lanai {

// A whole request whose answer is still to come. If it is dropped unanswered, the caller hears that the daemon stops.
class PendingRequest {
 public:
  explicit PendingRequest(std::function<void(ApiResponse)> deliver) : deliver_{std::move(deliver)} {}
  PendingRequest(const PendingRequest&) = delete;
  PendingRequest& operator=(const PendingRequest&) = delete;
  ~PendingRequest();

  // From any thread.
  void answer(ApiResponse response);

  ApiRequest request;         // without its user
  std::string target;         // the path and the query, as they were sent
  std::string authorization;  // the header
  std::string command;        // the command line, and what ran it, if the caller says
  std::string script;
  std::optional<uid_t> local;  // the kernel's word, on a Unix socket

 private:
  std::function<void(ApiResponse)> deliver_;
};

struct HttpLimits {
  std::size_t body_bytes = std::size_t{1} << 20U;
  std::size_t all_body_bytes = std::size_t{64} << 20U;  // of one peer
  std::size_t connections = 8192;
  std::size_t peer_connections = 2048;            // of one user on a Unix socket, or of one address
  Seconds to_ask{30};                             // for a whole request, from the connection or the last answer
  Seconds to_listen{120};                         // for a whole answer
  std::chrono::milliseconds sweep_interval{250};  // between checks of those two
};

class HttpServer {
 public:
  // It is called on the server's thread, and must not wait.
  using Handler = std::function<void(std::shared_ptr<PendingRequest>)>;

  // Throws Error.
  HttpServer(Descriptor listener, Handler handler, const HttpLimits& limits = {});
  HttpServer(const HttpServer&) = delete;
  HttpServer& operator=(const HttpServer&) = delete;
  // Waits until every errand has been answered or dropped.
  ~HttpServer();

 private:
  class Engine;
  std::unique_ptr<Engine> engine_;
};

}  // namespace lanai
