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
  print_expectation(estimate.expected_run, estimate.expected_start, now);
  fmt::print("\n");
}

void print_estimate(const StartEstimate& estimate, std::int64_t now) {
  const auto id = short_id(estimate.id);
  if (estimate.basis == "impossible")
    throw Error{"cannot determine earliest start time for job '{}': {}", id, estimate.remark};
  print_start(estimate, fmt::format("job {}", id), now);
}

void print_outlook(const RequestOutlook& outlook, std::int64_t now) {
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
  arguments.option("-l", resources, "In its place, a request that has not been submitted, as for qsub -l");
  arguments.option("-q", queue, "That request's class");
  arguments.option("-A", account, "Its account");
  arguments.option("-u", user, "Its user, for administrators");
  arguments.about(
      "The last line says whether the time is that of a reservation, or a forecast that gives every job ahead in the "
      "queue its turn. A blocked job gets its reason instead. For a job that no nodes could ever run, the command "
      "fails. For a request, it also names a shorter walltime and a smaller size that would start sooner.",
      {"showstart 38", "showstart -l nodes=4:ppn=16,walltime=8:00:00 -q batch"});
  Client client{arguments};
  if (id.empty() == resources.empty()) throw Error{"give a job, or a request with -l; see --help"};
  if (!id.empty() && !(queue + account + user).empty()) throw Error{"-q, -A and -u go only with -l"};
  if (id.empty()) {
    auto target = Target{"/v1/outlook"}.with("resources", join(resources, ",")).with("class", queue);
    return client.show(client.ask<RequestOutlook>(target.with("account", account).with("user", user)), print_outlook);
  }
  return client.show(client.ask<StartEstimate>({"/v1/estimates/", id}), print_estimate);
}

}  // namespace lanai::commands
