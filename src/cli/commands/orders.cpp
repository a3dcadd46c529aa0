// canceljob, runjob and mjobctl, which wait for the resource manager.
#include <array>
#include <cstdio>

#include "base/error.hpp"
#include "base/text.hpp"
#include "cli/client.hpp"
#include "cli/commands.hpp"
#include "cli/layout.hpp"
#include "protocol/control_report.hpp"

namespace lanai::commands {
namespace {

constexpr std::int64_t cancelled_per_request = 500;

std::string news_of(const JobCommandOutcome& outcome, std::string_view action) {
  const auto id = short_id(outcome.id);
  if (action == "cancel") return fmt::format("job '{}' cancelled", id);
  if (action == "clear") return fmt::format("INFO:  the deferral and failed starts of job '{}' are cleared", id);
  if (action == "hold") return fmt::format("job '{}' held", id);
  if (action != "start") return fmt::format("job {} successfully {}", id, action == "resume" ? "resumed" : "preempted");
  std::int64_t procs = 0;
  for (const auto& [node, count] : outcome.nodes) procs += count;
  return fmt::format("job '{}' started on {}", id, counted(procs, "proc"));
}

int report_orders(const Client& client, const Answer<JobCommandReport>& answer, std::string_view action) {
  const auto& jobs = answer.report.jobs;
  const int status = client.show(answer, [&](const JobCommandReport& /*report*/, auto) {
    std::string lines;
    for (const auto& outcome : jobs) lines += outcome.error.empty() ? news_of(outcome, action) + '\n' : "";
    if (!lines.empty()) fmt::print("\n\n{}\n", lines);
  });
  std::string errors;
  for (const auto& outcome : jobs) {
    if (!outcome.error.empty())
      errors += fmt::format("{}{}\n", jobs.size() > 1 ? fmt::format("{}: ", short_id(outcome.id)) : "", outcome.error);
  }
  if (!errors.empty()) throw Error{"{}", errors};
  return status;
}

// Cancels what the first request has left, and says on stderr how far it is.
void cancel_remaining(Client& client, JobCommandReport& report) {
  const auto ids = std::exchange(report.remaining, {});
  const auto total = report.jobs.size() + ids.size();
  auto last_word = SteadyClock::now();
  for (std::span rest{ids}; !rest.empty();) {
    if (SteadyClock::now() >= last_word + Seconds{2} || rest.size() == ids.size()) {
      fmt::print(stderr, "INFO:     {} of {} jobs done\n", total - rest.size(), total);
      last_word = SteadyClock::now();
    }
    const auto batch = rest.first(std::min<std::size_t>(rest.size(), cancelled_per_request));
    const CancelRequest request{.jobs = {batch.begin(), batch.end()}, .ignore_absent = true};
    try {
      std::ranges::move(client.ask<JobCommandReport>("/v1/cancellations", to_json(request)).report.jobs,
                        std::back_inserter(report.jobs));
    } catch (const Error& error) {
      throw Error{"{}; {} of {} jobs may not have been cancelled", error.what(), rest.size(), total};
    }
    rest = rest.subspan(batch.size());
  }
}

}  // namespace

int canceljob(Arguments& arguments) {
  CancelRequest request{.at_most = cancelled_per_request};
  arguments.list("JOB", request.jobs, "Ids, 12[] for a whole array, or ALL; not patterns");
  arguments.about(
      "Users may cancel only their own jobs, and ALL means all of those. A JOB that is unknown or has finished makes "
      "the command fail, but the rest are cancelled. The server mails the owner who asked. With more than 500 jobs, it "
      "reports its progress on stderr.",
      {"canceljob 38 39", "canceljob '12[]'"});
  Client client{arguments};
  client.be_patient();
  auto answer = client.ask<JobCommandReport>("/v1/cancellations", to_json(request));
  cancel_remaining(client, answer.report);
  return report_orders(client, answer, "cancel");
}

int runjob(Arguments& arguments) {
  StartRequest request;
  arguments.option("JOB", request.job, "The job's id, with or without its server", Arguments::Need::required);
  arguments.flag("-f", request.ignore_policies, "Despite limits, a deferral and other policies");
  arguments.flag("-x", request.ignore_reservations, "Despite those, and reservations too");
  arguments.option("-n", request.nodes, "On some of the nodes that these expressions match");
  arguments.option("-p", request.partition, "In this partition");
  arguments.flag("-c", request.only_clear, "Start nothing, but clear its deferral and failed starts");
  arguments.about(
      "The job goes ahead of the queue, even while scheduling is stopped. It never starts a job that is held, and "
      "never overfills a node.",
      {"runjob 38", "runjob -f -n 'node0[1-4]' 38"});
  Client client{arguments};
  return report_orders(client, client.ask<JobCommandReport>("/v1/starts", to_json(request)),
                       request.only_clear ? "clear" : "start");
}

int mjobctl(Arguments& arguments) {
  constexpr std::array<std::array<const char*, 3>, 8> actions{
      {{"-c", "cancel", "Cancel them"},
       {"-C", "checkpoint", "Checkpoint them, and put them back in the queue"},
       {"-h", "hold", "Give them a system hold, which releasehold lifts"},
       {"-r", "resume", "Resume them, if their processors are free"},
       {"-R", "requeue", "Put them back in the queue"},
       {"-s", "suspend", "Suspend them until -r"},
       {"-x", "start", "Start them, as runjob does"},
       {"-S", "submit", "Not applied: submit jobs with qsub"}}};
  std::array<bool, actions.size()> is{};
  JobCommandRequest request;
  for (std::size_t place = 0; place < actions.size(); ++place)
    arguments.flag(actions.at(place)[0], is.at(place), actions.at(place)[2]);
  arguments.list("JOB", request.jobs, "Ids, 12[] for a whole array, patterns that match a whole id, or ALL");
  arguments.about(
      "Each job's checkjob then says what was done, and at whose request. Other jobs may take the processors of a "
      "suspended one.",
      {"mjobctl -s 38", "mjobctl -r 38"});
  Client client{arguments};
  request.action = actions.at(only_choice(is, "-c, -C, -h, -r, -R, -s and -x"))[1];
  if (request.action == "submit") throw Error{"-S is not applied: submit jobs with qsub"};
  return report_orders(client, client.ask<JobCommandReport>("/v1/orders", to_json(request)), request.action);
}

}  // namespace lanai::commands
