// The lock files that keep two schedulers from running in one home (see config/home.hpp): Lanai's own, and Maui's.
// The daemon holds both, but in TEST mode only Lanai's. If no daemon runs, `lanai restore` takes Lanai's while it
// replaces the databases.
#pragma once

#include "base/error.hpp"
#include "config/home.hpp"
#include "config/loader.hpp"

namespace lanai {

class HomeInUse : public Error {
 public:
  using Error::Error;
};

// Takes Lanai's lock on the home. Throws HomeInUse, naming the process that has the lock, or Error.
Descriptor lock_home(const Home& home);

// Takes Maui's own lock and writes this process's id there, so that Maui cannot start and init scripts find Lanai.
// Throws Error if Maui is running, or seems to be because SERVERPORT is in use.
Descriptor lock_out_maui(const Home& home, const Config& config);

// Holds a lock file. Its destructor clears the process id in the file, so that no script signals a later process that
// is given the same id.
class PidLock {
 public:
  explicit PidLock(Descriptor file) : file_{std::move(file)} {}
  PidLock(const PidLock&) = delete;
  PidLock& operator=(const PidLock&) = delete;
  ~PidLock();

 private:
  Descriptor file_;
};

}  // namespace lanai
