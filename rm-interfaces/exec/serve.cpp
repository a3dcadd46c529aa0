#include "exec/serve.hpp"

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdio>
#include <thread>

#include "base/os/subprocess.hpp"
#include "exec/protocol.hpp"

namespace lanai::child {
namespace {

class Server {
 public:
  // Whatever a vendor's library prints goes to the standard error.
  explicit Server(MakeAdapter make) : make_{make}, output_{::fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0)} {
    ::dup2(STDERR_FILENO, STDOUT_FILENO);
  }

  void run() {
    for (std::string input;;) {
      std::array<pollfd, 2> watched{{{STDIN_FILENO, POLLIN, 0}, {adapter_ ? adapter_->event_source() : -1, POLLIN, 0}}};
      ::poll(watched.data(), watched.size(), -1);
      if (watched[1].revents != 0 && adapter_) {
        adapter_->take_event();
        say(Wake{});
      }
      if (watched[0].revents != 0 && !read_some(STDIN_FILENO, input)) return;
      for (auto end = input.find('\n'); end != std::string::npos; end = input.find('\n')) {
        answer(std::string_view{input}.substr(0, end));
        input.erase(0, end + 1);
      }
      flush();
    }
  }

 private:
  void say(Message message) {
    unsent_ += to_line(std::move(message));
    if (unsent_.size() > 65'536) flush();
  }

  void flush() {
    if (!write_all(output_, unsent_)) std::_Exit(1);
    unsent_.clear();
  }

  void answer(std::string_view line) {
    try {
      say(carry_out(read_ask(line)));
    } catch (const ServerRefuses& error) {
      say(Refusal{.message = error.what()});
    } catch (const std::exception& error) {
      say(Failure{error.what()});
    }
  }

  Message carry_out(const Ask& ask) {
    if (ask.type == Ask::Type::hello) {
      adapter_ = make_(ask.config, ask.read_only);
      return Greeting{protocol_version, adapter_->capabilities(), adapter_->dialect()};
    }
    if (!adapter_) throw Error{"hello must come first"};
    std::optional<Refusal> refusal;
    if (ask.type == Ask::Type::read) {
      report(adapter_->read(true));
    } else if (ask.type == Ask::Type::recall) {
      PollResult reading;
      adapter_->recall_ended(ask.time.value_or(Instant{}), reading);
      report(reading);
    } else if (ask.type == Ask::Type::answer) {
      refusal = adapter_->answer({ask.kind, {.id = ask.id}}, {ask.text, ask.allocation});
    } else {
      refusal = order(ask);
    }
    return refusal ? Message{*refusal} : Done{};
  }

  std::optional<Refusal> order(const Ask& ask) {
    const auto index = cluster_ ? cluster_->find_job(ask.id) : std::nullopt;
    if (!index) return Refusal{Refusal::Blame::race, "the job is gone"};
    const auto& job = cluster_->job(*index);
    if (ask.type == Ask::Type::start) return adapter_->start(job, ask.allocation);
    if (ask.type == Ask::Type::comment) return adapter_->comment(job, ask.text);
    if (ask.type == Ask::Type::estimate) return adapter_->estimate(job, ask.time);
    return adapter_->act(job, ask.act(), ask.text);
  }

  void report(const PollResult& reading) {
    for (const auto& warning : reading.warnings) say(Warning{warning});
    for (const auto& job : reading.ended) say(job);
    for (const auto& rm_request : reading.rm_requests) say(rm_request);
    if (!reading.cluster) return;
    cluster_ = reading.cluster;
    for (NodeIndex node = 0; node < cluster_->nodes().size(); ++node)
      say(MeasuredNode{cluster_->nodes()[node], cluster_->loads().empty() ? NodeLoad{} : cluster_->loads()[node]});
    for (const auto& queue : cluster_->queues()) say(queue);
    for (const auto& job : cluster_->jobs()) say(*job);
    for (const auto& management : cluster_->managers()) {
      for (const auto& [name, amount] : management.pool) say(PoolItem{name, amount.value});
      say(ServerSwitches{management.rules.scheduling, management.rules.hides_others_jobs});
      for (const auto& limit : management.rules.limits) say(limit);
      for (const auto& rule : management.rules.unapplied) say(rule);
      for (const auto& use : management.pool_uses) say(use);
      for (const auto& [id, reason] : management.foreign_jobs) say(ForeignJob{id, reason});
      for (const auto& booking : management.reservation_records) say(ManagersReservation::of(booking));
    }
  }

  MakeAdapter make_;
  Descriptor output_;
  std::string unsent_;
  std::unique_ptr<ServedAdapter> adapter_;
  std::shared_ptr<const Snapshot> cluster_;
};

// A call that hangs must not keep the program, and its place as the server's scheduler, after the daemon has gone.
void end_with_the_daemon() {
  std::thread{[] {
    pollfd input{STDIN_FILENO, 0, 0};
    while (::poll(&input, 1, -1) <= 0) {
    }
    std::this_thread::sleep_for(std::chrono::seconds{1});  // for what was asked last
    std::_Exit(1);
  }}.detach();
}

}  // namespace

int serve(MakeAdapter make) {
  if (::isatty(STDIN_FILENO) != 0) {
    static_cast<void>(
        std::fputs("This is an adapter, which lanaid runs. See writing-an-adapter.md in Lanai's manual.\n", stderr));
    return 1;
  }
  static_cast<void>(std::signal(SIGPIPE, SIG_IGN));
  end_with_the_daemon();
  Server server{make};
  server.run();
  std::_Exit(0);  // a library's leave-taking can block, and the next daemon needs its place
}

}  // namespace lanai::child
