// What the operating system says about this host, its users and this process.
#pragma once

#include <sys/types.h>

#include <string>

namespace lanai {

std::string local_host_name();
// The login name, or the number when the user has none.
std::string user_name(uid_t uid);
// Empty when the variable is not set.
std::string environment(const char* variable);

}  // namespace lanai
