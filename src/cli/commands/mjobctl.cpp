#include <array>

#include "base/error.hpp"
#include "cli/client.hpp"
#include "cli/commands.hpp"
#include "cli/commands/job_commands.hpp"

namespace lanai::commands {
namespace {

struct JobActionFlag {
  const char* flag;
  const char* action;
  const char* help;
};

constexpr std::array job_action_flags{
    JobActionFlag{"-c", "cancel", "Cancel the jobs"},
    JobActionFlag{"-C", "checkpoint", "Checkpoint the jobs, and put them back in the queue"},
    JobActionFlag{"-h", "hold", "Give the jobs a system hold, which releasehold lifts"},
    JobActionFlag{"-r", "resume", "Resume the suspended jobs, if their processors are free"},
    JobActionFlag{"-R", "requeue", "Put the jobs back in the queue"},
    JobActionFlag{"-s", "suspend", "Suspend the jobs until mjobctl -r resumes them"},
    JobActionFlag{"-x", "start", "Start the jobs, as runjob does"},
    JobActionFlag{"-S", "submit", "Not applied: submit jobs with qsub"},
};

}  // namespace

int mjobctl(Arguments& arguments) {
  std::array<bool, job_action_flags.size()> is_set{};
  JobCommandRequest request;
  for (std::size_t index = 0; index < is_set.size(); ++index)
    arguments.flag(job_action_flags.at(index).flag, is_set.at(index), job_action_flags.at(index).help);
  arguments.list("JOB", request.jobs, "Job ids, 12[] for a whole array, patterns that match a whole id, or ALL");
  arguments.about(
      "Afterwards, checkjob says what was done to each job, and who asked for it. Other jobs may take the processors "
      "of a suspended job.",
      {"mjobctl -s 38", "mjobctl -r 38"});
  Client client{arguments};
  request.action = job_action_flags.at(index_of_only_flag(is_set, "-c, -C, -h, -r, -R, -s and -x")).action;
  if (request.action == "submit") throw Error{"-S is not applied: submit jobs with qsub"};
  emit_job_outcomes(client.ask<JobCommandReport>("/v1/orders", to_json(request)), client.format(), request.action);
  return 0;
}

}  // namespace lanai::commands
