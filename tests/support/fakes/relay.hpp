// The fake OpenPBS and LoadLeveler libraries relay each call to the Python test that plays the server. Calls and
// replies are lines of JSON, on the Unix socket that $LANAI_FAKE_SERVER names.
#pragma once

#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <cstdlib>
#include <nlohmann/json.hpp>
#include <string>

namespace relay {

using Json = nlohmann::json;

// Returns the connected socket, or -1 if no test is listening.
inline int connect_to_test() {
  const char* const path = ::secure_getenv("LANAI_FAKE_SERVER");
  sockaddr_un address{.sun_family = AF_UNIX, .sun_path = {}};
  std::string{path != nullptr ? path : ""}.copy(static_cast<char*>(address.sun_path), sizeof address.sun_path - 1);
  const int connection = ::socket(AF_UNIX, SOCK_STREAM, 0);
  if (::connect(connection, reinterpret_cast<sockaddr*>(&address), sizeof address) == 0) return connection;
  ::close(connection);
  return -1;
}

// Returns false if the connection is lost.
inline bool send_message(int connection, const Json& message) {
  const auto text = message.dump() + '\n';
  return ::send(connection, text.data(), text.size(), MSG_NOSIGNAL) == std::ssize(text);
}

// Returns null if the test has hung up. Never reads past the newline, so later messages stay in the socket for poll().
inline Json receive(int connection) {
  std::string text;
  for (std::string piece; !text.ends_with('\n'); text += piece) {
    piece.resize(65'536);
    const auto count = ::recv(connection, piece.data(), piece.size(), MSG_PEEK);
    if (count <= 0) return {};
    piece.resize(std::min(static_cast<std::size_t>(count) - 1, piece.find('\n')) + 1);
    ::recv(connection, piece.data(), piece.size(), 0);
  }
  return Json::parse(text);
}

// Sends a message and returns the reply; null if the connection is lost.
inline Json call(int connection, const Json& message) {
  return send_message(connection, message) ? receive(connection) : Json{};
}

}  // namespace relay
