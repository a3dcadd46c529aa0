// Error, the base of Lanai's exceptions. Its message is formatted with fmt, and is fit to be shown to the user.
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
      : std::runtime_error{escape_zero_bytes(fmt::format(format, std::forward<Args>(args)...))} {}

 private:
  // A message may quote any input, and what() would end at a zero byte.
  static std::string escape_zero_bytes(std::string message) {
    for (auto at = message.find('\0'); at != std::string::npos; at = message.find('\0', at))
      message.replace(at, 1, "\\x00");
    return message;
  }
};

// The system's description of an errno value, such as "No such file or directory".
inline std::string errno_text(int code = errno) { return std::generic_category().message(code); }

}  // namespace lanai
