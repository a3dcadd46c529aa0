#include <fcntl.h>
#include <unistd.h>

#include "base/os/file.hpp"
#include "base/text.hpp"
#include "cli/client.hpp"
#include "cli/commands.hpp"
#include "protocol/control_report.hpp"

namespace lanai::commands {

int dump(Arguments& arguments) {
  std::string file;
  arguments.option("FILE", file, "Where to save the dump; by default the standard output");
  arguments.about(
      "A dump has the input of one scheduling pass (jobs, nodes, parameters, holds, reservations and usage), and what "
      "the pass decided. lanai plan --dump repeats that pass on any host. A dump names users, accounts and jobs, but "
      "holds no keys.",
      {"lanai dump pass.dump", "lanai dump | gzip > pass.dump.gz", "lanai plan --dump pass.dump"});
  Client client{arguments};
  if (!file.empty()) require_writable(file);
  client.disable_timeout();
  const auto text = client.exchange("/v1/dump");
  if (file.empty()) {
    fmt::print("{}", text);
    return 0;
  }
  open_file(file, O_WRONLY | O_CREAT | O_EXCL, 0600);  // only administrators may see what a dump holds
  write_file(file, text);
  const auto done = printable("the pass is saved in " + file);
  emit(ControlResult{done}, client.format(), Message{done + '\n'});
  return 0;
}

}  // namespace lanai::commands
