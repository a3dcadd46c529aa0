// Stream sockets on which no call can block past its deadline.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "base/error.hpp"
#include "base/os/file.hpp"
#include "base/time.hpp"

namespace lanai {

// The peer could not be reached, went away, or said something out of turn. The connection is useless afterwards.
class TransportError : public Error {
 public:
  using Error::Error;
};

class Timeout : public TransportError {
 public:
  using TransportError::TransportError;
};

// From any thread, it wakes those that poll its descriptor, until it is silenced.
class EventFd {
 public:
  EventFd();
  void ring() const;
  void silence() const;
  [[nodiscard]] int descriptor() const { return event_.get(); }

 private:
  Descriptor event_;
};

// Once raised, from any thread, it ends every present and future wait that watches it.
class StopFlag {
 public:
  void raise() const { bell_.ring(); }
  [[nodiscard]] int descriptor() const { return bell_.descriptor(); }

 private:
  EventFd bell_;
};

struct Deadline {
  SteadyTime at;
  const StopFlag* stop = nullptr;
};

// Waits for poll(2) events. Throws Timeout at the deadline or on its stop flag.
void wait_for(int descriptor, short events, Deadline deadline);

class Socket {
 public:
  enum class LocalPort : std::uint8_t { any, reserved };

  // These throw TransportError.
  static Socket connect_tcp(const std::string& host, std::uint16_t port, LocalPort local, Deadline deadline);
  static Socket connect_unix(const Path& path, Deadline deadline);
  void send(std::string_view bytes, Deadline deadline) const;
  // Returns at least one byte.
  [[nodiscard]] std::size_t receive(std::span<char> buffer, Deadline deadline) const;

  // True when the peer has closed, or has sent bytes that nobody asked for.
  [[nodiscard]] bool has_input() const;
  [[nodiscard]] std::uint16_t local_port() const;

 private:
  explicit Socket(Descriptor descriptor) : descriptor_{std::move(descriptor)} {}
  Descriptor descriptor_;
};

// These throw Error.
Descriptor listen_tcp(std::uint16_t port);
Descriptor listen_tcp(const std::string& address, std::uint16_t port);  // IPv4 or IPv6, in numbers
Descriptor listen_unix(const Path& path);
bool is_numeric_address(const std::string& text);
// Whether some program on this host listens on the port. Nothing is sent to it.
bool tcp_port_in_use(std::uint16_t port);

// A way to a Unix socket that fits sockaddr_un however deep its folder lies.
class ShortSocketPath {
 public:
  explicit ShortSocketPath(const Path& path);
  [[nodiscard]] const std::string& str() const { return path_; }

 private:
  Descriptor folder_;
  std::string path_;
};

}  // namespace lanai
