#include "cli/commands.hpp"
#include "cli/commands/holds.hpp"

namespace lanai::commands {

int releasehold(Arguments& arguments) {
  arguments.about(
      "With -a, releasehold also ends a deferral and resets the job's count of deferrals. It does not lift the holds "
      "of qhold or qsub -h.",
      {"releasehold -a 38", "releasehold -a ALL"});
  change_holds(arguments, "release", "Every hold, and the deferral");
  return 0;
}

}  // namespace lanai::commands
