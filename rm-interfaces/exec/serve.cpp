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
#include "model/job_changes.hpp"

namespace lanai::child {
namespace {

class Server {
 public:
  // Keeps the standard output for the protocol alone: whatever a vendor's library prints goes to the standard error.
  explicit Server(MakeAdapter make) : make_{make}, output_{::fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0)} {
    ::dup2(STDERR_FILENO, STDOUT_FILENO);
  }

  void run() {
    for (std::string input;;) {
      std::array<pollfd, 2> watched{{{STDIN_FILENO, POLLIN, 0}, {adapter_ ? adapter_->event_source() : -1, POLLIN, 0}}};
      ::poll(watched.data(), watched.size(), -1);
      if (watched[1].revents != 0 && adapter_) {
        adapter_->take_event();
        send(Wake{});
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
  void send(Message message) {
    unsent_ += to_line(std::move(message));
    if (unsent_.size() > 65'536) flush();
  }

  void flush() {
    if (!write_all(output_, unsent_)) std::_Exit(1);
    unsent_.clear();
  }

  void answer(std::string_view line) {
    try {
      send(execute(read_adapter_request(line)));
    } catch (const ServerRefuses& error) {
      send(Refusal{.message = error.what()});
    } catch (const std::exception& error) {
      send(Failure{error.what()});
    }
  }

  Message execute(const AdapterRequest& request) {
    if (request.type == AdapterRequest::Type::hello) {
      adapter_ = make_(request.config, request.read_only);
      return Greeting{protocol_version, adapter_->capabilities(), adapter_->dialect()};
    }
    if (!adapter_) throw Error{"hello must come first"};
    std::optional<Refusal> refusal;
    if (request.type == AdapterRequest::Type::read) {
      report(adapter_->read(true));
    } else if (request.type == AdapterRequest::Type::recall) {
      PollResult poll_result;
      adapter_->recall_ended(request.time.value_or(Instant{}), poll_result);
      report(poll_result);
    } else if (request.type == AdapterRequest::Type::answer) {
      refusal = adapter_->answer({request.kind, {.id = request.id}},
                                 {request.text, request.allocation, request.option, request.time, request.later});
    } else {
      refusal = command_job(request);
    }
    return refusal ? Message{*refusal} : Done{};
  }

  std::optional<Refusal> command_job(const AdapterRequest& request) {
    const auto index = cluster_ ? cluster_->find_job(request.id) : std::nullopt;
    if (!index) return Refusal{Refusal::Blame::race, "the job is gone"};
    const auto& job = cluster_->job(*index);
    if (request.type == AdapterRequest::Type::start && request.walltime) {
      auto shrunk = job;
      shrunk.walltime = request.walltime;
      return adapter_->start(shrunk, request.allocation);
    }
    if (request.type == AdapterRequest::Type::extend)
      return adapter_->extend(job, request.walltime.value_or(Seconds{}));
    if (request.type == AdapterRequest::Type::start) return adapter_->start(job, request.allocation);
    if (request.type == AdapterRequest::Type::comment) return adapter_->comment(job, request.text);
    if (request.type == AdapterRequest::Type::estimate) return adapter_->estimate(job, request.time);
    if (request.type == AdapterRequest::Type::accrue) return adapter_->accrue(job, request.accrues);
    return adapter_->act(job, request.job_action(), request.text);
  }

  void report(const PollResult& poll_result) {
    for (const auto& warning : poll_result.warnings) send(Warning{warning});
    for (const auto& job : poll_result.ended) send(job);
    for (const auto& rm_request : poll_result.rm_requests) send(rm_request);
    if (!poll_result.cluster) return;
    cluster_ = poll_result.cluster;
    for (NodeIndex node = 0; node < cluster_->nodes().size(); ++node)
      send(MeasuredNode{cluster_->nodes()[node], cluster_->loads().empty() ? NodeLoad{} : cluster_->loads()[node]});
    for (const auto& queue : cluster_->queues()) send(queue);
    report_jobs();
    for (const auto& info : cluster_->managers()) {
      for (const auto& [name, amount] : info.pool) send(PoolItem{name, amount.value});
      send(ServerSwitches{info.rules.scheduling, info.rules.hides_others_jobs});
      send(info.rules.order);
      for (const auto& limit : info.rules.limits) send(limit);
      for (const auto& rule : info.rules.unapplied) send(rule);
      for (const auto& rules : info.admission) send(rules);
      for (const auto& use : info.pool_uses) send(use);
      for (const auto& [id, reason] : info.foreign_jobs) send(ForeignJob{id, reason});
      for (const auto& record : info.reservation_records) send(RmReservation::of(record));
    }
    last_reported_ = cluster_->jobs();
  }

  void report_jobs() {
    compare_jobs(
        last_reported_, cluster_->jobs(), ignore_jobs, [&](JobIndex index) { send(cluster_->job(index)); },
        [&](UnchangedJobs same) {
          send(SameJobs{static_cast<std::int64_t>(same.earlier), static_cast<std::int64_t>(same.count)});
        });
  }

  MakeAdapter make_;
  Descriptor output_;
  std::string unsent_;
  std::unique_ptr<ServedAdapter> adapter_;
  std::shared_ptr<const Snapshot> cluster_;
  Snapshot::Jobs last_reported_;  // in the last answer to read that was completed
};

// A call that hangs must not keep the process alive, and registered as the server's scheduler, after the daemon has
// gone.
void exit_when_input_closes() {
  std::thread{[] {
    pollfd input{STDIN_FILENO, 0, 0};
    while (::poll(&input, 1, -1) <= 0) {
    }
    std::this_thread::sleep_for(std::chrono::seconds{1});  // time to finish the last request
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
  exit_when_input_closes();
  Server server{make};
  server.run();
  std::_Exit(0);  // a library's clean-up can block, and the next daemon must be able to register
}

}  // namespace lanai::child
