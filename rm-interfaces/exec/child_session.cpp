#include "exec/child_session.hpp"

#include <poll.h>

#include <array>

#include "base/text.hpp"
#include "exec/protocol.hpp"

namespace lanai::child {
namespace {

constexpr std::size_t longest_line = std::size_t{16} << 20U;
constexpr std::size_t most_unread = std::size_t{1} << 30U;
constexpr std::size_t last_words_kept = 1000;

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
  for (bool goes_on = true; goes_on;) {
    if (::poll(watched.data(), watched.size(), -1) < 0) continue;
    if (watched[2].revents != 0) return;
    const std::scoped_lock lock{mutex_};
    if (watched[1].revents != 0 && !read_some(watched[1].fd, last_words_)) watched[1].fd = -1;
    last_words_.erase(0, last_words_.size() - std::min(last_words_.size(), last_words_kept));
    const auto before = text.size();
    if (watched[0].revents != 0 && !read_some(watched[0].fd, text)) ending_ = "";
    if (text.find('\n', before) != std::string::npos) take_lines(text);
    if (text.size() > longest_line) ending_ = "it wrote a line of more than 16 MB";
    if (bytes_waiting_ > most_unread) ending_ = "it wrote more than 1 GB at once";
    goes_on = !ending_;
    news_.ring();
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

// With the mutex held.
void ChildSession::require_alive() {
  if (!ending_) return;
  if (!ending_->empty()) throw TransportError{"{}", *ending_};
  std::string how = "closed its standard output";
  try {
    how = describe_ending(child_.wait({SteadyClock::now() + std::chrono::milliseconds{200}}));
  } catch (const Timeout&) {
    how += " but went on";
  }
  read_some(child_.errors(), last_words_);
  const auto said = trim(last_words_);
  throw TransportError{"it {}{}{}", how, said.empty() ? "" : ": ", said.substr(said.rfind('\n') + 1)};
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
      news_.silence();
    }
    wait_for(news_.descriptor(), POLLIN, deadline);
  }
}

}  // namespace lanai::child
