// HTTP on a Unix socket. The caller's name comes from the kernel.
#pragma once

#include <functional>
#include <memory>

#include "base/file.hpp"
#include "daemon/api.hpp"

struct MHD_Daemon;

namespace lanai {

class HttpServer {
 public:
  using Handler = std::function<ApiResponse(const ApiRequest&)>;

  // Replaces any socket that is there, and lets every user connect. Throws Error.
  HttpServer(Path socket, Handler handler);
  HttpServer(const HttpServer&) = delete;
  HttpServer& operator=(const HttpServer&) = delete;
  ~HttpServer();

 private:
  Path socket_;
  Handler handler_;
  MHD_Daemon* daemon_ = nullptr;
};

}  // namespace lanai
