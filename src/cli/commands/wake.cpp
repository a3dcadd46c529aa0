#include <fmt/core.h>

#include "cli/client.hpp"
#include "cli/commands.hpp"

namespace lanai::commands {

int wake(Arguments& arguments) {
  arguments.about("It saves the wait for the next poll, or for the server's own announcement of a job.",
                  {"qsub job.sh && lanai wake"});
  Client client{arguments};
  const auto answer = client.exchange("/v1/wake", "{}");
  if (client.wants_json()) fmt::print("{}", answer);
  return 0;
}

}  // namespace lanai::commands
