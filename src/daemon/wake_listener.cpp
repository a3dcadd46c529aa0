#include "daemon/wake_listener.hpp"

#include <poll.h>
#include <sys/socket.h>

#include <array>

namespace lanai {
namespace {

constexpr std::chrono::milliseconds timeout{100};

// Closing with the server's four bytes unread would reset the connection, and the server would log that.
void drain(const Descriptor& connection) {
  pollfd watched{connection.get(), POLLIN, 0};
  std::array<char, 64> bytes{};
  if (::poll(&watched, 1, timeout.count()) > 0) ::recv(connection.get(), bytes.data(), bytes.size(), MSG_DONTWAIT);
}

}  // namespace

WakeListener::WakeListener(std::uint16_t port, std::function<void()> wake)
    : listener_{listen_tcp(port)}, wake_{std::move(wake)}, thread_{[this] { listen(); }} {}

void WakeListener::listen() const {
  std::array<pollfd, 2> watched{{{listener_.get(), POLLIN, 0}, {stop_.descriptor(), POLLIN, 0}}};
  while (::poll(watched.data(), watched.size(), -1) < 0 || watched[1].revents == 0) {
    if (const Descriptor connection{::accept4(listener_.get(), nullptr, nullptr, SOCK_CLOEXEC)}) {
      wake_();
      drain(connection);
    } else {
      std::this_thread::sleep_for(timeout);  // descriptors may have run out, and poll would spin
    }
  }
}

}  // namespace lanai
