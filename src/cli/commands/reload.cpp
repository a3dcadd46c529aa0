#include "cli/client.hpp"
#include "cli/commands.hpp"
#include "protocol/control_report.hpp"

namespace lanai::commands {

int reload(Arguments& arguments) {
  arguments.about(
      "The command prints the warnings about maui.cfg. If the daemon refuses the file, the old configuration stays in "
      "force, and the command says why and fails. 'lanai changes' records either outcome. A reload undoes every "
      "changeparam.",
      {"lanai reload"});
  Client client{arguments};
  const auto answer = client.ask<ControlResult>("/v1/reload", "{}");
  emit(answer, client.format(), Message{answer.report.result + '\n'});
  return 0;
}

}  // namespace lanai::commands
