// The one exception type: a failure whose message can be shown to the user as it is.
#pragma once

#include <fmt/core.h>

#include <cerrno>
#include <stdexcept>
#include <string>
#include <system_error>
#include <utility>

namespace lanai {

class Error : public std::runtime_error {
 public:
  template <typename... Args>
  explicit Error(fmt::format_string<Args...> format, Args&&... args)
      : std::runtime_error{whole(fmt::format(format, std::forward<Args>(args)...))} {}

 private:
  // A message may quote any input, and what() would end at a zero byte.
  static std::string whole(std::string message) {
    for (auto at = message.find('\0'); at != std::string::npos; at = message.find('\0', at))
      message.replace(at, 1, "\\x00");
    return message;
  }
};

inline std::string errno_text(int code = errno) { return std::generic_category().message(code); }

}  // namespace lanai
