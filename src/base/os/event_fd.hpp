// EventFd lets any thread wake another thread that is waiting in poll(2).
#pragma once

#include "base/os/file.hpp"

namespace lanai {

class EventFd {
 public:
  // Throws Error if the kernel refuses a new eventfd.
  EventFd();
  // Makes the descriptor readable until it is cleared.
  void notify() const;
  // Makes the descriptor unreadable again.
  void clear() const;
  [[nodiscard]] int descriptor() const { return event_.get(); }

 private:
  Descriptor event_;
};

}  // namespace lanai
