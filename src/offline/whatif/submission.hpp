// Submission: the job that a PBS server would make of a qsub command. The server picks the queue, follows routing
// queues to the first destination that accepts the job, and fills in default resources. Hooks and submit filters can
// change a job too, and Lanai knows nothing of those.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "common/rm_record.hpp"
#include "model/job.hpp"
#include "model/manager_info.hpp"

namespace lanai::advise {

struct AdmittedJob {
  Job job;
  std::vector<std::string> defaults;  // what the server has added: "walltime=01:00:00"
};

class Submission {
 public:
  using Change = std::function<void(Job&)>;

  // `resources` is as for TORQUE's or OpenPBS's qsub -l. An empty queue in `credentials` stands for the server's
  // default. `groups` are all of the user's. Without `rules`, the job is taken as it is. Throws Error if `resources` is
  // invalid.
  Submission(std::string_view resources, const Credentials& credentials, std::vector<std::string> groups,
             const std::vector<AdmissionRules>& rules, Instant now);

  // The job, after `change` has been made to its walltime or size. Throws Error, with the reason, if the server would
  // refuse it.
  [[nodiscard]] AdmittedJob admit(const Change& change = {}) const;
  [[nodiscard]] Name named_queue() const { return credentials_.queue; }

 private:
  [[nodiscard]] const rm::Record& rules_of(Name queue) const;
  [[nodiscard]] std::string select_of(const rm::Record& request, Name queue) const;
  [[nodiscard]] Job job_of(const rm::Record& request, Name queue, const Change& change) const;
  [[nodiscard]] rm::Record with_defaults(Name queue) const;
  [[nodiscard]] bool passes_access_lists(const rm::Record& rules) const;
  [[nodiscard]] Name local_queue(std::string_view destination) const;
  [[nodiscard]] std::string why_refused(Name queue, bool is_routed, const Change& change) const;
  [[nodiscard]] std::string broken_limit(Name queue, const Change& change) const;
  [[nodiscard]] Name destination_from(Name router, const Change& change) const;

  rm::Record request_;
  Credentials credentials_;
  std::vector<std::string> groups_;
  Instant now_;
  bool is_openpbs_ = false;
  std::map<Name, rm::Record> rules_;  // by queue; the server's have an empty name
};

}  // namespace lanai::advise
