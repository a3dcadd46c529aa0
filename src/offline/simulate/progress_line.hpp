// The progress message of `lanai simulate` and `lanai tune`: one line on stderr that each show() overwrites and the
// destructor erases. Nothing is printed unless stderr is a terminal.
#pragma once

#include <fmt/core.h>
#include <unistd.h>

#include <cstdio>
#include <string>
#include <utility>

namespace lanai::simulate {

class ProgressLine {
 public:
  ProgressLine() = default;
  ProgressLine(const ProgressLine&) = delete;
  ProgressLine& operator=(const ProgressLine&) = delete;
  ~ProgressLine() {
    if (!shown_.empty()) static_cast<void>(std::fputs("\r\033[K", stderr));
  }

  void show(std::string text) {
    if (!on_terminal_ || text == shown_) return;
    shown_ = std::move(text);
    fmt::print(stderr, "\r{}\033[K", shown_);
  }

 private:
  bool on_terminal_ = ::isatty(STDERR_FILENO) == 1;
  std::string shown_;
};

}  // namespace lanai::simulate
