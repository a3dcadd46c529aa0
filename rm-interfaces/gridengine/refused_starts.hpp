// Remembers the starts that one of Grid Engine's own rules, such as a resource quota, has refused. The adapter keeps
// similar jobs (same user, project and request) off the same queue and hosts until any job ends or a minute passes. A
// job that is left with too few slots is shown as held meanwhile.
#pragma once

#include <string_view>
#include <vector>

#include "base/time.hpp"
#include "model/job.hpp"

namespace lanai::gridengine {

class RefusedStarts {
 public:
  // `message` contains the line of `qalter -w p` that explains the refusal.
  void add(const Job& job, const Allocation& allocation, std::string_view message);
  // Forgets the refusals that are over a minute old, or all refusals if a job has ended.
  void forget_old(bool a_job_has_ended);

  // Why the job is kept out of `queue` on `host`, as a clause that completes "held, as ...". Empty if it is not kept
  // out.
  [[nodiscard]] Name reason_against(const Job& job, Name queue, Name host) const;

 private:
  struct Entry {
    Name user;
    Name project;
    std::vector<TaskGroup> groups;
    Resources generic;
    Name queue;               // empty for all queues
    std::vector<Name> hosts;  // empty for all hosts
    Name reason;
    SteadyTime at;
  };

  std::vector<Entry> entries_;
};

}  // namespace lanai::gridengine
