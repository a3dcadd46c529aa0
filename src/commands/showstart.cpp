#include "base/error.hpp"
#include "base/text.hpp"
#include "commands/client.hpp"
#include "commands/commands.hpp"
#include "commands/layout.hpp"

namespace lanai::commands {
namespace {

void print_estimate(const StartEstimate& estimate, std::int64_t now) {
  const auto id = short_id(estimate.id);
  if (estimate.basis == "impossible")
    throw Error{"cannot determine earliest start time for job '{}': {}", id, estimate.remark};
  fmt::print("job {} requires {} for {}\n", id, counted(estimate.procs, "proc"), duration(estimate.walltime));
  if (!estimate.start) {
    fmt::print("No estimate, as it is {}: {}\n\n", estimate.basis, estimate.remark);
    return;
  }
  const auto start = estimate.basis == "started" ? *estimate.start : std::max(*estimate.start, now);
  const auto end = start + estimate.walltime;
  fmt::print(
      "Earliest start in      {:>11} on {}\nEarliest completion in {:>11} on {}\nBest Partition: {}\nBasis: {} "
      "({})\n\n",
      duration(start - now), date(start), duration(end - now), date(end),
      estimate.partition.empty() ? "ALL" : estimate.partition, estimate.basis, estimate.remark);
}

}  // namespace

int showstart(Arguments& arguments) {
  std::string id;
  arguments.option("JOB", id, "The job's id, with or without its server", Arguments::Need::required);
  arguments.about(
      "The last line says whether the time is that of a reservation, or a forecast that gives every job ahead in the "
      "queue its turn. A blocked job gets its reason instead. For a job that no nodes could ever run, the command "
      "fails.",
      {"showstart 38"});
  Client client{arguments};
  return client.show(client.ask<StartEstimate>({"/v1/estimates/", id}), print_estimate);
}

}  // namespace lanai::commands
