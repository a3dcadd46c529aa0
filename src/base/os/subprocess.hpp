// Child processes that cannot outstay a deadline, or their owner.
#pragma once

#include <sys/types.h>

#include <optional>
#include <string>
#include <vector>

#include "base/os/socket.hpp"

namespace lanai {

struct CommandLine {
  std::vector<std::string> words;        // a first word without a slash is looked for on the PATH
  std::vector<std::string> environment;  // NAME=value, over the process's own
};

// In a process group of its own, with none of its parent's descriptors or signal settings.
class Subprocess {
 public:
  enum class Streams : bool { null, pipes };

  // Throws Error, naming the program.
  Subprocess(const CommandLine& command, Streams streams);
  Subprocess(const Subprocess&) = delete;
  Subprocess& operator=(const Subprocess&) = delete;
  // Kills the group, unless the child has been seen to end.
  ~Subprocess();

  // These throw TransportError. The second returns the status as waitpid(2) has it.
  void send(std::string_view bytes, Deadline deadline) const;
  int wait(Deadline deadline);

  [[nodiscard]] int output() const { return output_.get(); }
  [[nodiscard]] int errors() const { return errors_.get(); }

 private:
  pid_t id_ = 0;
  Descriptor input_;
  Descriptor childs_input_;  // while this is open, writing raises no SIGPIPE
  Descriptor output_;
  Descriptor errors_;
};

// "ended with status 2", "died of signal 11".
std::string describe_ending(int status);
// Appends what a pipe has at the moment. False at its end.
bool read_some(int pipe, std::string& text);

struct CommandResult {
  bool succeeded = false;
  std::string output;
  std::string errors;
};

// Throws Error, naming the program, if it cannot be run, is late or dies of a signal.
CommandResult run_command(const CommandLine& command, Deadline deadline);

}  // namespace lanai
