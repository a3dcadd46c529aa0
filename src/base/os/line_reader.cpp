#include "base/os/line_reader.hpp"

#include <zlib.h>

#include <algorithm>
#include <utility>

#include "base/error.hpp"

namespace lanai {

LineReader::LineReader(const Path& path) : path_{path}, file_{gzopen(path.c_str(), "rbe"), gzclose} {
  if (!file_) throw Error{"cannot read {}: {}", path.string(), errno_text()};
  read_more();
  require_plain_text(buffer_, path);
  if (buffer_.starts_with(byte_order_mark)) position_ = byte_order_mark.size();
}

std::optional<std::string_view> LineReader::next() {
  for (std::size_t searched = 0;;) {
    auto unread = std::string_view{buffer_}.substr(position_);
    if (!unread.empty() && std::exchange(after_cr_, false) && unread.front() == '\n') {
      ++position_;
      continue;
    }
    const auto* const end = std::find_if(unread.begin() + searched, unread.end(),
                                         [](char character) { return character == '\n' || character == '\r'; });
    searched = static_cast<std::size_t>(end - unread.begin());
    ended_ = end != unread.end();
    if (searched > max_line_bytes)
      throw Error{"{}: the line is longer than {} bytes", place_of(number_ + 1), max_line_bytes};
    if (!ended_ && read_more()) continue;
    if (!ended_ && searched == 0) return std::nullopt;
    const auto line = std::string_view{buffer_}.substr(position_, searched);
    after_cr_ = ended_ && *end == '\r';
    position_ += searched + (ended_ ? 1 : 0);
    ++number_;
    return line;
  }
}

std::string LineReader::place_of(std::size_t line) const { return fmt::format("{}:{}", path_.string(), line); }

bool LineReader::read_more() {
  constexpr unsigned piece = 1U << 16U;
  buffer_.erase(0, std::exchange(position_, 0));
  const auto kept = buffer_.size();
  buffer_.resize(kept + piece);
  const int count = gzread(file_.get(), &buffer_[kept], piece);
  buffer_.resize(kept + static_cast<std::size_t>(std::max(count, 0)));
  if (count > 0) return true;
  int code = Z_OK;
  gzerror(file_.get(), &code);
  if (code == Z_OK) return false;
  if (code == Z_ERRNO) throw Error{"cannot read {}: {}", path_.string(), errno_text()};
  throw Error{"{}: {}", place_of(number_ + 1),
              code == Z_BUF_ERROR ? "the gzip data ends here; the file was cut short"
                                  : "the gzip data is damaged here or above"};
}

}  // namespace lanai
