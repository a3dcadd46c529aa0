// The commands. Each declares its flags, parses them, prints its result and returns its exit status, or throws.
#pragma once

#include "commands/arguments.hpp"

namespace lanai::commands {

int check_config(Arguments& arguments);
int checkjob(Arguments& arguments);
int parameters(Arguments& arguments);
int plan(Arguments& arguments);
int releasehold(Arguments& arguments);
int releaseres(Arguments& arguments);
int sethold(Arguments& arguments);
int setres(Arguments& arguments);
int setspri(Arguments& arguments);
int showq(Arguments& arguments);
int showres(Arguments& arguments);
int simulate(Arguments& arguments);
int wake(Arguments& arguments);

}  // namespace lanai::commands
