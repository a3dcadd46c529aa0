#include "exec/child_session.hpp"

#include <poll.h>

#include <array>

#include "base/text.hpp"
#include "exec/protocol.hpp"

namespace lanai::child {
namespace {

constexpr std::size_t longest_line = std::size_t{16} << 20U;
constexpr std::size_t max_unread_bytes = std::size_t{1} << 30U;
constexpr std::size_t stderr_tail_size = 1000;

bool is_wake(std::string_view line) {
  if (line.size() > 64 || line.find("\"wake\"") == std::string_view::npos) return false;
  try {
    std::set<std::string> unknown;
    return std::holds_alternative<Wake>(read_message(line, unknown));
  } catch (const Error&) {
    return false;
  }
}

}  // namespace

ChildSession::ChildSession(const CommandLine& command, std::function<void()> wake)
    : child_{command, Subprocess::Streams::pipes}, wake_{std::move(wake)} {}

void ChildSession::listen() {
  std::array<pollfd, 3> watched{
      {{child_.output(), POLLIN, 0}, {child_.errors(), POLLIN, 0}, {stop_.descriptor(), POLLIN, 0}}};
  std::string text;
  for (bool is_open = true; is_open;) {
    if (::poll(watched.data(), watched.size(), -1) < 0) continue;
    if (watched[2].revents != 0) return;
    const std::scoped_lock lock{mutex_};
    if (watched[1].revents != 0 && !read_some(watched[1].fd, stderr_tail_)) watched[1].fd = -1;
    stderr_tail_.erase(0, stderr_tail_.size() - std::min(stderr_tail_.size(), stderr_tail_size));
    const auto before = text.size();
    if (watched[0].revents != 0 && !read_some(watched[0].fd, text)) ending_ = "";
    if (text.find('\n', before) != std::string::npos) take_lines(text);
    if (text.size() > longest_line) ending_ = "it wrote a line of more than 16 MB";
    if (bytes_waiting_ > max_unread_bytes) ending_ = "it wrote more than 1 GB at once";
    is_open = !ending_;
    output_event_.notify();
  }
  wake_();
}

void ChildSession::take_lines(std::string& text) {
  const auto whole = text.rfind('\n') + 1;
  for (const auto each : split(std::string_view{text}.substr(0, whole), "\n")) {
    if (is_wake(each)) {
      wake_();
    } else if (!trim(each).empty()) {
      bytes_waiting_ += lines_.emplace_back(each).size();
    }
  }
  text.erase(0, whole);
}

// The caller must hold mutex_.
void ChildSession::require_alive() {
  if (!ending_) return;
  if (!ending_->empty()) throw TransportError{"{}", *ending_};
  std::string how = "closed its standard output";
  try {
    how = describe_exit_status(child_.wait({SteadyClock::now() + std::chrono::milliseconds{200}}));
  } catch (const Timeout&) {
    how += " but went on";
  }
  read_some(child_.errors(), stderr_tail_);
  const auto errors = trim(stderr_tail_);
  throw TransportError{"it {}{}{}", how, errors.empty() ? "" : ": ", errors.substr(errors.rfind('\n') + 1)};
}

void ChildSession::send(std::string_view line, Deadline deadline) {
  {
    const std::scoped_lock lock{mutex_};
    if (!lines_.empty()) throw TransportError{"it wrote what was not asked for: {}", lines_.front().substr(0, 200)};
    require_alive();
  }
  child_.send(line, deadline);
}

std::string ChildSession::receive(Deadline deadline) {
  if (SteadyClock::now() >= deadline.at) throw Timeout{"no answer in time"};
  while (true) {
    {
      const std::scoped_lock lock{mutex_};
      if (!lines_.empty()) {
        auto line = std::move(lines_.front());
        lines_.pop_front();
        bytes_waiting_ -= line.size();
        return line;
      }
      require_alive();
      output_event_.clear();
    }
    wait_for(output_event_.descriptor(), POLLIN, deadline);
  }
}

}  // namespace lanai::child
