// A resource manager's refusal of a request, such as to start a job. The adapter says what is to blame, and from that
// the scheduler decides whether to count a failure against the job or to avoid its nodes.
#pragma once

#include <cstdint>
#include <string>

#include "base/record.hpp"

namespace lanai {

struct Refusal {
  enum class Blame : std::uint8_t {
    race,    // the job or a node changed after the last poll; counted against the job from the third in a row
    server,  // a fault that has nothing to do with the nodes; counted against the job
    nodes,   // one of the job's nodes may be at fault; counted against the job and its nodes
    rule,    // a quota or the like, which is never counted against the job
  };

  Blame blame = Blame::server;
  std::string message;  // includes the resource manager's own code and text
};
LANAI_ENUM(Refusal::Blame, race, server, nodes, rule)

}  // namespace lanai
