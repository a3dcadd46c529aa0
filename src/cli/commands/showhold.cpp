#include "cli/client.hpp"
#include "cli/commands.hpp"
#include "cli/layout.hpp"

namespace lanai::commands {
namespace {

struct HoldsLayout {};

void print_text(const Answer<QueueReport>& answer, HoldsLayout /*layout*/) {
  fmt::print("{:>16}      HOLDS\n\n", "JOBNAME");
  for (const auto& job : answer.report.jobs) fmt::print("{:>16}      {}\n", short_id(job), format_holds(job));
}

}  // namespace

int showhold(Arguments& arguments) {
  arguments.about(
      "showhold lists only the scheduler's own holds and deferrals. showq -b also lists the jobs that are held in PBS, "
      "and gives the reasons.",
      {"showhold"});
  Client client{arguments};
  emit(client.ask<QueueReport>(ApiPath{"/v1/jobs"}.with_flag("held", true)), client.format(), HoldsLayout{});
  return 0;
}

}  // namespace lanai::commands
