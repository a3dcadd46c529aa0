#include "daemon/program_runner.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

#include "base/error.hpp"

namespace lanai {
namespace {

constexpr std::size_t most_waiting = 10'000;
constexpr std::chrono::milliseconds longest_nap{100};

// In a process group of its own, with none of the daemon's descriptors or signal settings. Returns an error number.
int spawn(pid_t& child, std::vector<std::string> words) {
  std::vector<char*> pointers;
  pointers.reserve(words.size() + 1);
  for (auto& word : words) pointers.push_back(word.data());
  pointers.push_back(nullptr);
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO})
    posix_spawn_file_actions_addopen(&files, stream, "/dev/null", O_RDWR, 0);
  posix_spawn_file_actions_addclosefrom_np(&files, STDERR_FILENO + 1);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t signals;
  sigemptyset(&signals);
  posix_spawnattr_setsigmask(&attributes, &signals);
  sigfillset(&signals);
  posix_spawnattr_setsigdefault(&attributes, &signals);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
  const int error = posix_spawn(&child, pointers.front(), &files, &attributes, pointers.data(), environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&files);
  return error;
}

}  // namespace

ProgramRunner::ProgramRunner(Path home, std::function<void(std::string)> complain)
    : home_{std::move(home)}, complain_{std::move(complain)}, thread_{[this] {
        while (calls_.run_one()) {
        }
      }} {}

ProgramRunner::~ProgramRunner() {
  stopping_ = true;
  calls_.close();
}

void ProgramRunner::run(ProgramCall call) {
  if (waiting_ >= most_waiting) {
    complain_(fmt::format("{} is not run for '{}', as {} calls wait already", call.program.string(),
                          call.arguments.front(), most_waiting));
    return;
  }
  ++waiting_;
  calls_.post([this, call = std::move(call)] {
    --waiting_;
    if (const auto fault = run_now(call); !fault.empty())
      complain_(fmt::format("{} {}", (home_ / call.program).string(), fault));
  });
}

std::string ProgramRunner::run_now(const ProgramCall& call) const {
  auto words = call.arguments;
  words.insert(words.begin(), (home_ / call.program).string());
  pid_t child = 0;
  if (const int error = spawn(child, std::move(words)); error != 0) return "cannot be run: " + errno_text(error);
  const auto deadline = SteadyClock::now() + call.timeout;
  int status = 0;
  for (std::chrono::milliseconds nap{1}; ::waitpid(child, &status, WNOHANG) == 0;
       nap = std::min(2 * nap, longest_nap)) {
    if (stopping_ || SteadyClock::now() >= deadline) {
      ::kill(-child, SIGKILL);
      ::waitpid(child, &status, 0);
      return fmt::format("was killed, as it had not ended within {} s (PROGRAMTIMEOUT)", call.timeout.count());
    }
    std::this_thread::sleep_for(nap);
  }
  if (WIFSIGNALED(status)) return fmt::format("died of signal {}", WTERMSIG(status));
  return WEXITSTATUS(status) != 0 ? fmt::format("ended with status {}", WEXITSTATUS(status)) : "";
}

}  // namespace lanai
