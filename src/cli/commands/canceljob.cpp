#include <algorithm>
#include <cstdio>
#include <span>
#include <utility>

#include "base/error.hpp"
#include "base/time.hpp"
#include "cli/client.hpp"
#include "cli/commands.hpp"
#include "cli/commands/job_commands.hpp"

namespace lanai::commands {
namespace {

constexpr std::int64_t cancelled_per_request = 500;

// Cancels, in batches, the jobs that the first request returned as `remaining`. Reports progress on stderr.
void cancel_remaining(Client& client, JobCommandReport& report) {
  const auto ids = std::exchange(report.remaining, {});
  const auto total = report.jobs.size() + ids.size();
  auto last_report = SteadyClock::now();
  for (std::span rest{ids}; !rest.empty();) {
    if (SteadyClock::now() >= last_report + Seconds{2} || rest.size() == ids.size()) {
      fmt::print(stderr, "INFO:     {} of {} jobs done\n", total - rest.size(), total);
      last_report = SteadyClock::now();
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
  arguments.list("JOB", request.jobs, "Job ids, 12[] for a whole array, or ALL; patterns are not accepted");
  arguments.about(
      "Users may cancel only their own jobs, and for them ALL means all their own. If a JOB is unknown or has "
      "finished, the command fails, but the other jobs are still cancelled. The server's mail to a job's owner says "
      "who cancelled it. With more than 500 jobs, progress is reported on stderr.",
      {"canceljob 38 39", "canceljob '12[]'"});
  Client client{arguments};
  client.disable_timeout();
  auto answer = client.ask<JobCommandReport>("/v1/cancellations", to_json(request));
  cancel_remaining(client, answer.report);
  emit_job_outcomes(answer, client.format(), "cancel");
  return 0;
}

}  // namespace lanai::commands
