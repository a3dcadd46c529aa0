#include "cli/client.hpp"
#include "cli/commands.hpp"

namespace lanai::commands {

int wake(Arguments& arguments) {
  arguments.about(
      "The scheduler polls the resource manager at once, without waiting for its next regular poll or for the server "
      "to announce a job.",
      {"qsub job.sh && lanai wake"});
  Client client{arguments};
  client.exchange("/v1/wake", "{}");
  emit(Named<std::string>{}, client.format(), Message{});  // like the daemon's answer, the report has no fields
  return 0;
}

}  // namespace lanai::commands
