// What the operating system says about this host, its users and this process.
#pragma once

#include <sys/types.h>

#include <chrono>
#include <string>
#include <string_view>
#include <vector>

namespace lanai {

std::string local_host_name();
// The look-ups of users, groups and hosts throw Timeout after this long.
inline constexpr std::chrono::seconds longest_lookup{5};

// The login name, or the number when the user has none.
std::string user_name(uid_t uid);
// The name of the user's own group. Empty for a user who is not known here.
std::string group_of(const std::string& user);
bool group_exists(const std::string& name);
// Whether a name or an address means this host.
bool is_local_host(std::string_view host);
// Whether the name stands for that numeric address.
bool has_address(const std::string& host, std::string_view address);
// Empty when the variable is not set.
std::string environment(const char* variable);
// The same, but for `changes`, which are NAME=value.
std::string environment(const char* variable, const std::vector<std::string>& changes);

}  // namespace lanai
