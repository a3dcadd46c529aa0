#include "cli/commands.hpp"
#include "cli/commands/holds.hpp"

namespace lanai::commands {

int sethold(Arguments& arguments) {
  arguments.about(
      "sethold adds to the holds that a job already has. It does not stop a running job. A job's owner may set only "
      "the user hold. These holds exist only in the scheduler, so qstat does not show them.",
      {"sethold -u 38", "sethold -b '81[1-6]'"});
  change_holds(arguments, "set", "The user, system and batch holds");
  return 0;
}

}  // namespace lanai::commands
