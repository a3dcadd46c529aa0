// Requests that travel from a resource manager to its scheduler, because a user ran one of its commands: qrun, qsig -s
// resume, or pbs_rsub. Adapters report them, and the daemon replies.
#pragma once

#include <cstdint>
#include <string>

#include "base/record.hpp"
#include "model/job.hpp"

namespace lanai {

// Every poll reports the request again until it has been answered or carried out.
struct RmRequest {
  enum class Kind : std::uint8_t {
    run,      // start this job now
    resume,   // resume this suspended job; takes no reply
    reserve,  // find nodes for a new reservation
  };

  Kind kind = Kind::run;
  // For run and resume, only the id counts. A reservation is described as a job with an earliest start and a walltime.
  Job job;
};
LANAI_ENUM(RmRequest::Kind, run, resume, reserve)

struct RmReply {
  std::string denial;     // why the request is refused; empty if it is granted
  Allocation allocation;  // of a reservation that is granted; empty for qrun, as the daemon starts the job itself
};

}  // namespace lanai
