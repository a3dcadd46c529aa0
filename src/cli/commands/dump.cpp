#include <fcntl.h>
#include <unistd.h>

#include "base/text.hpp"
#include "cli/client.hpp"
#include "cli/commands.hpp"
#include "protocol/control_report.hpp"

namespace lanai::commands {

int dump(Arguments& arguments) {
  std::string file;
  arguments.option("FILE", file, "Where to save it; by default the standard output");
  arguments.about(
      "It has the jobs, nodes, parameters, holds, reservations and usage that a pass is given, and what the pass "
      "decides. lanai plan --dump repeats that pass on any host. It names users, accounts and jobs, but holds no keys.",
      {"lanai dump pass.dump", "lanai dump | gzip > pass.dump.gz", "lanai plan --dump pass.dump"});
  Client client{arguments};
  if (!file.empty()) require_writable(file);
  client.be_patient();
  const auto text = client.exchange("/v1/dump");
  if (file.empty()) {
    fmt::print("{}", text);
    return 0;
  }
  open_file(file, O_WRONLY | O_CREAT | O_EXCL, 0600);  // it has what only administrators may see
  write_file(file, text);
  const auto done = printable("the pass is saved in " + file);
  fmt::print("{}\n", client.wants_json() ? to_json(ControlResult{done}) : done);
  return 0;
}

}  // namespace lanai::commands
