#include "daemon/http_server.hpp"

#include <microhttpd.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include <utility>

#include "base/host.hpp"
#include "base/size.hpp"
#include "base/socket.hpp"
#include "explain/json.hpp"

namespace lanai {
namespace {

constexpr std::size_t max_body_bytes = megabyte;
constexpr unsigned max_connections = 512;
constexpr unsigned idle_seconds = 30;

std::optional<std::string> caller_of(MHD_Connection* connection) {
  const auto* info = MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD);
  ucred peer{};
  socklen_t size = sizeof peer;
  if (info == nullptr || ::getsockopt(info->connect_fd, SOL_SOCKET, SO_PEERCRED, &peer, &size) != 0)
    return std::nullopt;
  return user_name(peer.uid);
}

MHD_Result add_parameter(void* request, MHD_ValueKind /*unused*/, const char* name, const char* value) {
  static_cast<ApiRequest*>(request)->query[name] = value != nullptr ? value : "";
  return MHD_YES;
}

MHD_Result respond(MHD_Connection* connection, ApiResponse answer) {
  answer.body += '\n';
  auto* response = MHD_create_response_from_buffer(answer.body.size(), answer.body.data(), MHD_RESPMEM_MUST_COPY);
  if (response == nullptr) return MHD_NO;
  MHD_add_response_header(response, MHD_HTTP_HEADER_CONTENT_TYPE, "application/json");
  const auto result = MHD_queue_response(connection, answer.status, response);
  MHD_destroy_response(response);
  return result;
}

// Called once for the headers, once for each piece of the body, and once more at its end.
MHD_Result serve(void* handler, MHD_Connection* connection, const char* path, const char* method,
                 const char* /*unused*/, const char* piece, std::size_t* piece_size, void** state) {
  if (*state == nullptr) {
    *state = std::make_unique<ApiRequest>(ApiRequest{.method = method, .path = path}).release();
    return MHD_YES;
  }
  auto& request = *static_cast<ApiRequest*>(*state);
  if (*piece_size > 0) {
    if (request.body.size() <= max_body_bytes) request.body.append(piece, *piece_size);
    *piece_size = 0;
    return MHD_YES;
  }
  if (request.body.size() > max_body_bytes) {
    return respond(connection, {MHD_HTTP_CONTENT_TOO_LARGE, to_json(Failure{"the request is larger than 1M"})});
  }
  const auto caller = caller_of(connection);
  if (!caller) return MHD_NO;
  request.user = *caller;
  MHD_get_connection_values(connection, MHD_GET_ARGUMENT_KIND, add_parameter, &request);
  return respond(connection, (*static_cast<HttpServer::Handler*>(handler))(request));
}

void forget(void* /*unused*/, MHD_Connection* /*unused*/, void** state, MHD_RequestTerminationCode /*unused*/) {
  const std::unique_ptr<ApiRequest> request{static_cast<ApiRequest*>(std::exchange(*state, nullptr))};
}

}  // namespace

HttpServer::HttpServer(Path socket, Handler handler) : socket_{std::move(socket)}, handler_{std::move(handler)} {
  ::unlink(socket_.c_str());
  auto listener = listen_unix(socket_);
  if (::chmod(socket_.c_str(), 0666) != 0)
    throw Error{"cannot open {} to all users: {}", socket_.string(), errno_text()};
  daemon_ = MHD_start_daemon(MHD_USE_THREAD_PER_CONNECTION | MHD_USE_POLL_INTERNAL_THREAD | MHD_USE_ITC, 0, nullptr,
                             nullptr, serve, &handler_, MHD_OPTION_LISTEN_SOCKET, listener.release(),
                             MHD_OPTION_NOTIFY_COMPLETED, forget, nullptr, MHD_OPTION_CONNECTION_LIMIT, max_connections,
                             MHD_OPTION_CONNECTION_TIMEOUT, idle_seconds, MHD_OPTION_END);
  if (daemon_ == nullptr) throw Error{"cannot serve on {}", socket_.string()};
}

HttpServer::~HttpServer() {
  ::unlink(socket_.c_str());
  MHD_stop_daemon(daemon_);
}

}  // namespace lanai
