// A command's way to the daemon.
#pragma once

#include <string>
#include <string_view>

#include "commands/arguments.hpp"
#include "explain/json.hpp"

namespace lanai {

// The calls throw Error, with the daemon's own message where it gave one.
class Client {
 public:
  // Adds the flags that all such commands share, and parses them all.
  explicit Client(Arguments& arguments);

  [[nodiscard]] bool wants_json() const { return json_; }

  // An empty `body` makes it a GET.
  [[nodiscard]] std::string exchange(const std::string& target, const std::string& body = "") const;

  // Also prints the answer's notices on stderr.
  template <typename Report>
  [[nodiscard]] Answer<Report> ask(const std::string& target, const std::string& body = "") const {
    auto answer = from_json<Answer<Report>>(exchange(target, body));
    print_notices(answer.circumstances);
    return answer;
  }

 private:
  static void print_notices(const Circumstances& circumstances);

  bool json_ = false;
  std::string config_file_;
  std::string host_;
};

// For a path segment or a query's value.
std::string url_escaped(std::string_view text);

}  // namespace lanai
