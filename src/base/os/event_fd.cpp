#include "base/os/event_fd.hpp"

#include <sys/eventfd.h>

#include "base/error.hpp"

namespace lanai {

EventFd::EventFd() : event_{::eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)} {
  if (!event_) throw Error{"cannot create an eventfd: {}", errno_text()};
}

void EventFd::notify() const { ::eventfd_write(event_.get(), 1); }

void EventFd::clear() const {
  eventfd_t count = 0;
  ::eventfd_read(event_.get(), &count);
}

}  // namespace lanai
