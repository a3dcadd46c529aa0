// Reads a text file of any size line by line, whether it is plain or gzipped.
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

  // Throws Error, naming the file.
  explicit LineReader(const Path& path);

  // Without its LF, CRLF or CR, and valid until the next call. Throws Error, with the place, if the file is damaged.
  std::optional<std::string_view> next();

  // Of the line that was last returned: "jobs.swf:17".
  [[nodiscard]] std::string place() const { return place_of(number_); }
  [[nodiscard]] bool line_was_ended() const { return ended_; }

 private:
  [[nodiscard]] std::string place_of(std::size_t line) const;
  bool read_more();

  Path path_;
  std::unique_ptr<gzFile_s, int (*)(gzFile_s*)> file_;
  std::string buffer_;
  std::size_t position_ = 0;
  std::size_t number_ = 0;
  bool ended_ = true;
  bool after_cr_ = false;
};

}  // namespace lanai
