// A command's way to the daemon.
#pragma once

#include <fmt/core.h>

#include <memory>
#include <string>
#include <string_view>

#include "cli/arguments.hpp"
#include "protocol/json.hpp"

namespace lanai {

class HttpTransport;
struct Home;

// A path and its query.
class Target {
 public:
  Target(const char* path) : text_{path} {}
  // For a path that ends in a job's id.
  Target(const char* path, std::string_view id);

  // These leave out what is empty, or false.
  Target& with(std::string_view name, std::string_view value);
  Target& with_flag(std::string_view name, bool is_set) { return with(name, is_set ? "1" : ""); }
  [[nodiscard]] const std::string& str() const { return text_; }

 private:
  std::string text_;
};

// The calls throw Error, with the daemon's own message where it gave one.
class Client {
 public:
  // Adds the flags that all such commands share, and parses them all.
  explicit Client(Arguments& arguments);
  Client(const Client&) = delete;
  Client& operator=(const Client&) = delete;
  ~Client();

  [[nodiscard]] bool wants_json() const { return json_; }
  [[nodiscard]] const Home& home() const;
  // For a request that may take much longer than CLIENTTIMEOUT.
  void be_patient();

  // An empty `body` makes it a GET.
  std::string exchange(const Target& target, const std::string& body = "");

  // Also prints the answer's notices on stderr, each once.
  template <typename Report>
  Answer<Report> ask(const Target& target, const std::string& body = "") {
    auto answer = from_json<Answer<Report>>(exchange(target, body));
    print_notices(answer.circumstances);
    return answer;
  }

  // Prints the answer as JSON if that is wanted, and else by `print(report, now)`. Returns the exit status.
  template <typename Report>
  [[nodiscard]] int show(const Answer<Report>& answer, const auto& print) const {
    json_ ? fmt::print("{}\n", to_json(answer)) : print(answer.report, answer.circumstances.now);
    return 0;
  }
  // The same, where the text is always the same line.
  template <typename Report>
  [[nodiscard]] int confirm(const Answer<Report>& answer, std::string_view line) const {
    return show(answer, [&](const Report& /*report*/, std::int64_t /*now*/) { fmt::print("\n{}\n", line); });
  }

 private:
  void print_notices(const Circumstances& circumstances);

  bool json_ = false;
  std::unique_ptr<HttpTransport> link_;
  bool has_warned_ = false;
};

}  // namespace lanai
