#include "base/text.hpp"
#include "cli/client.hpp"
#include "cli/commands.hpp"
#include "cli/commands/scheduler_requests.hpp"

namespace lanai::commands {

int changeparam(Arguments& arguments) {
  std::vector<std::string> words;
  arguments.list("LINE", words, "A parameter and its value, as in maui.cfg");
  arguments.about(
      "changeparam refuses a parameter that Lanai does not apply, and a parameter that names one of the scheduler's "
      "files, programs or hosts. The change lasts until maui.cfg is reloaded or the daemon restarts.",
      {"changeparam DEFERTIME 00:10:00", "changeparam 'USERCFG[dave]' MAXJOB=7"});
  Client client{arguments};
  change_parameter(client, join(words, " "));
  return 0;
}

}  // namespace lanai::commands
