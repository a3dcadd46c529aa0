// What a resource manager's own commands ask of its scheduler: qrun, qsig -s resume, pbs_rsub.
#pragma once

#include <cstdint>
#include <string>

#include "model/job.hpp"

namespace lanai {

// It is reported by every read until it is answered or carried out.
struct RmRequest {
  enum class Kind : std::uint8_t {
    run,
    resume,  // has no answer
    reserve,
  };

  Kind kind = Kind::run;
  // Only the id counts, but for a reservation, which is described as a job with an earliest start and a walltime.
  Job job;
};

struct RmReply {
  std::string denial;  // empty if the petition is granted
  Allocation allocation;
};

}  // namespace lanai
