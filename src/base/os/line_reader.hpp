// LineReader reads a plain or gzipped text file of any size line by line, such as a workload log or the file of
// `lanai dump`.
#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "base/os/file.hpp"

struct gzFile_s;

namespace lanai {

class LineReader {
 public:
  static constexpr std::size_t max_line_bytes = std::size_t{1} << 24U;

  // Throws Error, naming the file, if it cannot be read or is not text.
  explicit LineReader(const Path& path);

  // The next line without its LF, CRLF or CR, or nullopt at the end of the file. The view is valid until the next call.
  // Throws Error, with the file and line, if the gzip data is damaged or the line is longer than max_line_bytes.
  std::optional<std::string_view> next();

  // The file and number of the line that next() last returned, such as "jobs.swf:17".
  [[nodiscard]] std::string place() const { return place_of(number_); }
  // Whether that line had a line ending. If it had none, the file may be truncated.
  [[nodiscard]] bool line_was_ended() const { return ended_; }

 private:
  [[nodiscard]] std::string place_of(std::size_t line) const;
  bool read_more();

  Path path_;
  std::unique_ptr<gzFile_s, int (*)(gzFile_s*)> file_;
  std::string buffer_;
  std::size_t position_ = 0;  // of the first unread byte in buffer_
  std::size_t number_ = 0;    // of the line last returned, from 1
  bool ended_ = true;
  bool after_cr_ = false;  // the last line ended in CR, so an LF that follows belongs to it
};

}  // namespace lanai
