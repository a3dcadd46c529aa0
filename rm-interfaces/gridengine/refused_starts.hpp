// The starts that a rule of Grid Engine's own has refused, such as a resource quota. The like of them is not tried
// again until a job has ended or a minute has passed.
#pragma once

#include <string_view>
#include <vector>

#include "base/time.hpp"
#include "model/job.hpp"

namespace lanai::gridengine {

class RefusedStarts {
 public:
  // `message` has a line of qalter -w p.
  void add(const Job& job, const Allocation& allocation, std::string_view message);
  void forget_old(bool a_job_has_ended);

  // Why the job is kept out of that queue on that host, as it follows "held, as". Empty if it is not.
  [[nodiscard]] Name reason_against(const Job& job, Name queue, Name host) const;

 private:
  struct Entry {
    Name user;
    Name project;
    std::vector<TaskGroup> groups;
    Resources generic;
    Name queue;               // empty for all
    std::vector<Name> hosts;  // empty for all
    Name reason;
    SteadyTime at;
  };

  std::vector<Entry> entries_;
};

}  // namespace lanai::gridengine
