// A resource manager's no to a request.
#pragma once

#include <cstdint>
#include <string>

namespace lanai {

struct Refusal {
  enum class Blame : std::uint8_t {
    race,    // the job or a node changed after it was read
    server,  // nothing to do with the nodes
    nodes,   // perhaps one of the nodes
    rule,    // a quota or the like, which is never counted against the job
  };

  Blame blame = Blame::server;
  std::string message;  // with the manager's own code and text
};

}  // namespace lanai
