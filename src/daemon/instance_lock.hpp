// Whether it is safe to take Maui's place, and the locks that keep two schedulers apart.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/error.hpp"
#include "config/home.hpp"
#include "config/loader.hpp"

namespace lanai {

class HomeInUse : public Error {
 public:
  using Error::Error;
};

// One daemon for each home. Throws HomeInUse, naming the process that has it, or Error.
Descriptor lock_home(const Home& home);

// Takes Maui's own lock and writes our process id there, so that Maui cannot start and init scripts find us.
// Throws Error if Maui is running.
Descriptor take_mauis_place(const Home& home, const Config& config);

// Keeps one of those locks. In the end it clears the process id, so that nobody signals a later process that has it.
class PidLock {
 public:
  explicit PidLock(Descriptor file) : file_{std::move(file)} {}
  PidLock(const PidLock&) = delete;
  PidLock& operator=(const PidLock&) = delete;
  ~PidLock();

 private:
  Descriptor file_;
};

// The lines that Maui enforced and Lanai would not, as messages.
std::vector<std::string> unenforced_lines(const Diagnostics& diagnostics);

}  // namespace lanai
