#include "base/error.hpp"
#include "base/text.hpp"
#include "cli/client.hpp"
#include "cli/commands.hpp"
#include "cli/layout.hpp"
#include "protocol/advice_report.hpp"

namespace lanai::commands {
namespace {

void print_start(const StartEstimate& estimate, std::string_view subject, std::int64_t now) {
  fmt::print("{} requires {} for {}\n", subject, counted(estimate.procs, "proc"), duration(estimate.walltime));
  if (!estimate.start) {
    fmt::print("No estimate, as it is {}: {}\n\n", estimate.basis, estimate.remark);
    return;
  }
  const auto start = estimate.basis == "started" ? *estimate.start : std::max(*estimate.start, now);
  const auto end = start + estimate.walltime;
  fmt::print(
      "Earliest start in      {:>11} on {}\nEarliest completion in {:>11} on {}\nBest Partition: {}\nBasis: {} "
      "({})\n",
      duration(start - now), date(start), duration(end - now), date(end),
      estimate.partition.empty() ? "ALL" : estimate.partition, estimate.basis, estimate.remark);
  print_prediction(estimate.expected_run, estimate.expected_start, now);
  print_start_range(estimate.start_range, now);
  fmt::print("\n");
}

struct StartLayout {};

void print_text(const Answer<StartEstimate>& answer, StartLayout /*layout*/) {
  const auto& estimate = answer.report;
  const auto id = short_id(estimate.id);
  if (estimate.basis == "impossible")
    throw Error{"cannot determine earliest start time for job '{}': {}", id, estimate.remark};
  print_start(estimate, fmt::format("job {}", id), answer.answer_context.now);
}

void print_text(const Answer<RequestOutlook>& answer, StartLayout /*layout*/) {
  const auto& outlook = answer.report;
  const auto now = answer.answer_context.now;
  std::string hints;
  for (const auto& each : outlook.sooner) {
    hints += fmt::format(
        "With {} it would start {}.\n", each.change,
        each.start <= now ? "now" : fmt::format("in {}, on {}", duration(each.start - now), date(each.start)));
  }
  if (outlook.estimate.basis == "impossible")
    throw Error{"no nodes could run such a job: {}{}{}", outlook.estimate.remark, hints.empty() ? "" : ". ",
                trim(hints)};
  print_start(outlook.estimate, "such a job", now);
  if (outlook.is_routed) fmt::print("The server would put it in class {}.\n", outlook.queue);
  if (!outlook.defaults.empty()) fmt::print("The server would add {}.\n", join_as_list(outlook.defaults));
  fmt::print("{}", hints);
}

}  // namespace

int showstart(Arguments& arguments) {
  std::string id;
  std::vector<std::string> resources;
  std::string queue;
  std::string account;
  std::string user;
  arguments.option("JOB", id, "The job's id, with or without its server");
  arguments.option("-l", resources,
                   "In place of JOB: the resources of a job that has not been submitted, as for qsub -l");
  arguments.option("-q", queue, "With -l: the job's class");
  arguments.option("-A", account, "With -l: the job's account");
  arguments.option("-u", user, "With -l: the job's user; only for administrators");
  arguments.about(
      "The Basis line says whether the time comes from the job's reservation, or from a forecast that first places "
      "every job ahead of it in the queue. For a blocked job, the reason is printed in place of a time. The command "
      "fails for a job that no nodes could ever run. The Start range line allows for jobs that end early or arrive "
      "later, and comes from the site's earlier waits. With -l, the command applies a PBS server's defaults and "
      "routing, and also suggests a shorter walltime and a smaller size that would start sooner.",
      {"showstart 38", "showstart -l nodes=4:ppn=16,walltime=8:00:00 -q batch"});
  Client client{arguments};
  if (id.empty() == resources.empty()) throw Error{"give a job, or a request with -l; see --help"};
  if (!id.empty() && !(queue + account + user).empty()) throw Error{"-q, -A and -u go only with -l"};
  if (id.empty()) {
    auto path = ApiPath{"/v1/outlook"}.with("resources", join(resources, ",")).with("class", queue);
    emit(client.ask<RequestOutlook>(path.with("account", account).with("user", user)), client.format(), StartLayout{});
  } else {
    emit(client.ask<StartEstimate>({"/v1/estimates/", id}), client.format(), StartLayout{});
  }
  return 0;
}

}  // namespace lanai::commands
