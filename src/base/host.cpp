#include "base/host.hpp"

#include <grp.h>
#include <netdb.h>
#include <pwd.h>
#include <unistd.h>

#include <array>
#include <cstdlib>
#include <memory>
#include <vector>

#include "base/pattern.hpp"

namespace lanai {

std::string local_host_name() {
  std::array<char, 256> name{};
  ::gethostname(name.data(), name.size() - 1);
  return name.data();
}

std::string user_name(uid_t uid) {
  passwd entry{};
  passwd* found = nullptr;
  std::vector<char> buffer(1U << 14U);
  ::getpwuid_r(uid, &entry, buffer.data(), buffer.size(), &found);
  return found != nullptr ? found->pw_name : std::to_string(uid);
}

std::string group_of(const std::string& user) {
  passwd account{};
  passwd* found_account = nullptr;
  std::vector<char> buffer(1U << 20U);  // a group's entry lists its members
  ::getpwnam_r(user.c_str(), &account, buffer.data(), buffer.size(), &found_account);
  if (found_account == nullptr) return "";
  group entry{};
  group* found = nullptr;
  ::getgrgid_r(account.pw_gid, &entry, buffer.data(), buffer.size(), &found);
  return found != nullptr ? found->gr_name : std::to_string(account.pw_gid);
}

bool is_local_host(std::string_view host) {
  return host == "localhost" || host == "127.0.0.1" || same_host(host, local_host_name());
}

bool has_address(const std::string& host, std::string_view address) {
  const addrinfo wanted{.ai_family = AF_INET, .ai_socktype = SOCK_STREAM};
  addrinfo* first = nullptr;
  if (::getaddrinfo(host.c_str(), nullptr, &wanted, &first) != 0) return false;
  const std::unique_ptr<addrinfo, void (*)(addrinfo*)> all{first, ::freeaddrinfo};
  for (const auto* each = first; each != nullptr; each = each->ai_next) {
    std::array<char, NI_MAXHOST> text{};
    if (::getnameinfo(each->ai_addr, each->ai_addrlen, text.data(), text.size(), nullptr, 0, NI_NUMERICHOST) == 0 &&
        address == text.data())
      return true;
  }
  return false;
}

std::string environment(const char* variable) {
  const char* value = std::getenv(variable);  // NOLINT(concurrency-mt-unsafe): nothing here sets variables
  return value != nullptr ? value : "";
}

std::string environment(const char* variable, const std::vector<std::string>& changes) {
  const auto opening = std::string{variable} + '=';
  for (const auto& each : changes) {
    if (each.starts_with(opening)) return each.substr(opening.size());
  }
  return environment(variable);
}

}  // namespace lanai
