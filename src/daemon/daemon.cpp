#include "daemon/daemon.hpp"

#include <unistd.h>

#include <atomic>
#include <csignal>
#include <thread>

#include "base/host.hpp"
#include "base/text.hpp"
#include "daemon/api.hpp"
#include "daemon/http_server.hpp"
#include "daemon/mailbox.hpp"
#include "daemon/program_runner.hpp"
#include "daemon/takeover.hpp"
#include "daemon/wake_listener.hpp"
#include "store/ledger_store.hpp"

namespace lanai {
namespace {

Moment now() { return {wall_clock_now(), SteadyClock::now()}; }

sigset_t handled_signals() {
  sigset_t signals;
  sigemptyset(&signals);
  for (const int signal : {SIGTERM, SIGINT, SIGHUP}) sigaddset(&signals, signal);
  return signals;
}

bool in_test_mode(const Config& config) { return config.mode.value == ServerMode::test; }

Log open_daemon_log(const DaemonOptions& options, const Config& config) {
  const auto file = in_test_mode(config) ? options.home.state_folder(true) / "lanai.log"
                                         : options.home.folder / config.log.directory / config.log.file;
  return open_log(file, config.log, options.foreground);
}

std::string describe(const HoldChange& change, std::span<const Job* const> jobs) {
  std::vector<std::string> kinds;
  if (change.kinds.user) kinds.emplace_back("user");
  if (change.kinds.system) kinds.emplace_back("system");
  if (change.kinds.batch) kinds.emplace_back("batch");
  if (change.kinds.deferral && change.release) kinds.emplace_back("defer");
  std::vector<std::string> ids;
  for (const auto* job : jobs) ids.push_back(job->id);
  return fmt::format("{} {} holds ({}) on: {}", change.by.view(), change.release ? "released" : "set",
                     join(kinds, ", "), join(ids, " "));
}

// The thread that calls run() owns the Loop and all that it uses. The others reach it through the mailbox.
class Daemon {
 public:
  Daemon(const DaemonOptions& options, LoadedConfig loaded, const Path& database)
      : options_{options},
        config_{std::make_shared<const Config>(std::move(loaded.config))},
        log_{open_daemon_log(options, *config_)},
        manager_{make_manager(config_->manager(), options.home, stop_)},
        store_{database},
        programs_{options.home.folder,
                  [this](std::string fault) {
                    events_.post([this, fault = std::move(fault)] { log_(LogLevel::warning, fault); });
                  }},
        loop_{config_,
              store_.load(),
              {.commit = [this](const LedgerChanges& changes) { store_.commit(changes); },
               .publish = [this](const Status& status) { board_.post(status); },
               .log = [this](LogLevel level, std::string_view message) { log_(level, message); },
               .run = [this](ProgramCall call) { programs_.run(std::move(call)); }}},
        api_{board_,
             {.clock = now,
              .wake = [this] { wake(); },
              .look = [this] { events_.post([this] { loop_.look(); }); },
              .change_holds = [this](const auto& change, auto jobs) { return change_holds(change, jobs); },
              .amend =
                  [this](const Amendment& amendment) {
                    return events_.ask([&] { return loop_.amend(amendment, now()); });
                  },
              .log =
                  [this](std::string deed) {
                    events_.post([this, deed = std::move(deed)] { log_(LogLevel::notice, deed); });
                  }},
             user_name(::geteuid())} {
    log_diagnostics(loaded.diagnostics);
  }

  void run(const std::function<void()>& ready) {
    const HttpServer server{options_.home.socket(), [this](const ApiRequest& request) { return api_.handle(request); }};
    listen_for_wake_ups();
    log_(LogLevel::notice,
         fmt::format("lanaid {} started in {} mode", PACKAGE_VERSION, in_test_mode(*config_) ? "TEST" : "NORMAL"));
    ready();
    const std::jthread caller{[this] {
      while (calls_.run_one()) {
      }
    }};
    const std::jthread signals{[this] { await_signals(); }};
    try {
      do {
        if (auto call = loop_.next_call(now())) send(std::move(*call));
      } while (events_.run_one(loop_.next_due()));
    } catch (const std::exception& error) {
      log_(LogLevel::error, fmt::format("lanaid cannot go on: {}", error.what()));
      ::kill(::getpid(), SIGTERM);
      throw;
    }
    log_(LogLevel::notice, "lanaid stopped");
  }

 private:
  void send(Call call) {
    calls_.post([this, manager = manager_, call = std::move(call)] {
      events_.post([this, outcome = perform(*manager, call)]() mutable { loop_.complete(std::move(outcome), now()); });
    });
  }

  void wake() {
    if (wake_pending_.exchange(true)) return;
    events_.post([this] {
      wake_pending_ = false;
      loop_.wake(now());
    });
  }

  std::vector<std::string> change_holds(const HoldChange& change, std::span<const Job* const> jobs) {
    return events_.ask([&] {
      auto too_late = loop_.change_holds(change, jobs, now());
      log_(LogLevel::notice, describe(change, jobs));
      return too_late;
    });
  }

  void await_signals() {
    const auto signals = handled_signals();
    for (int signal = 0; ::sigwait(&signals, &signal) == 0 && signal == SIGHUP;) events_.post([this] { reload(); });
    events_.close();
    calls_.close();
    stop_.raise();
  }

  // All that can fail comes before anything changes.
  void reload() {
    try {
      auto loaded = load_daemon_config(options_);
      if (loaded.config.mode.value != config_->mode.value) throw Error{"a change of SERVERMODE needs a restart"};
      if (loaded.config.lock_file != config_->lock_file) throw Error{"a change of LOCKFILE needs a restart"};
      const bool same_manager = loaded.config.manager() == config_->manager();
      auto manager = same_manager ? manager_ : make_manager(loaded.config.manager(), options_.home, stop_);
      log_ = open_daemon_log(options_, loaded.config);
      manager_ = std::move(manager);
      config_ = std::make_shared<const Config>(std::move(loaded.config));
      if (!same_manager || !listener_) listen_for_wake_ups();
      log_diagnostics(loaded.diagnostics);
      loop_.reconfigure(config_, now());
      log_(LogLevel::notice, "the configuration is reloaded");
    } catch (const Error& error) {
      log_(LogLevel::error, "the old configuration is kept");
      for (const auto line : split(error.what(), "\n")) log_(LogLevel::error, line);
    }
  }

  void listen_for_wake_ups() {
    listener_.reset();
    const auto manager = config_->manager();
    if (in_test_mode(*config_) || manager.type.value != "PBS" || manager.event_port == 0) return;
    try {
      listener_.emplace(manager.event_port, [this] { wake(); });
    } catch (const Error& error) {
      log_(LogLevel::warning,
           fmt::format("{}; is another scheduler running? New jobs wait for the next poll", error.what()));
    }
  }

  void log_diagnostics(const Diagnostics& diagnostics) const {
    for (const auto& diagnostic : diagnostics) {
      log_(diagnostic.severity == Severity::note ? LogLevel::notice : LogLevel::warning, to_string(diagnostic));
    }
  }

  const DaemonOptions& options_;
  StopFlag stop_;
  Mailbox events_;  // for the loop's thread
  Mailbox calls_;   // for the thread that talks to the resource manager
  Board board_;
  std::atomic<bool> wake_pending_ = false;
  std::shared_ptr<const Config> config_;
  Log log_;
  std::shared_ptr<ResourceManager> manager_;
  LedgerStore store_;
  ProgramRunner programs_;
  Loop loop_;
  Api api_;
  std::optional<WakeListener> listener_;
};

}  // namespace

void run_daemon(const DaemonOptions& options, const std::function<void()>& ready) {
  const auto signals = handled_signals();
  ::pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  static_cast<void>(std::signal(SIGPIPE, SIG_IGN));

  auto loaded = load_daemon_config(options);
  const bool test = in_test_mode(loaded.config);
  const auto database = options.home.state_folder(test) / "lanai.db";
  const auto home_lock = lock_home(options.home);
  Descriptor mauis_lock;
  if (test) {
    std::filesystem::create_directories(database.parent_path());
  } else {
    require_no_state_lost(options, loaded.config, database);
    mauis_lock = take_mauis_place(options.home, loaded.config);
  }
  if (!options.foreground) {
    for (const auto& diagnostic : loaded.diagnostics) {
      if (diagnostic.severity == Severity::warning) fmt::print(stderr, "{}\n", to_string(diagnostic));
    }
  }
  Daemon daemon{options, std::move(loaded), database};
  // Marks Maui's saved state as dealt with.
  std::filesystem::last_write_time(database, std::filesystem::file_time_type::clock::now());
  daemon.run(ready);
  clear_pid(home_lock);
  if (mauis_lock) clear_pid(mauis_lock);
}

}  // namespace lanai
