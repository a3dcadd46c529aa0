// Files and file descriptors.
#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "base/time.hpp"

namespace lanai {

using Path = std::filesystem::path;

class Descriptor {
 public:
  Descriptor() = default;
  explicit Descriptor(int number) : number_{number} {}
  Descriptor(Descriptor&& other) noexcept : number_{other.release()} {}
  Descriptor& operator=(Descriptor&& other) noexcept;
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor();

  [[nodiscard]] int get() const { return number_; }
  int release() { return std::exchange(number_, -1); }
  explicit operator bool() const { return number_ >= 0; }

 private:
  int number_ = -1;
};

// Invalid on failure, with errno set.
Descriptor open_file(const Path& path, int flags, unsigned mode = 0);

// Reads a file piece by piece. Throws Error, naming the file.
class FileReader {
 public:
  explicit FileReader(const Path& path);
  // Appends the next piece; false at the end of the file.
  bool append_to(std::string& text);

 private:
  std::string name_;
  Descriptor file_;
};

// Throws Error, naming the file, if it cannot be read or holds more than `max_bytes`.
std::string read_file(const Path& path, std::size_t max_bytes);
// Nothing if there is no such file. Throws Error, naming it, if that cannot be told.
std::optional<Instant> time_written(const Path& path);
// If it fails, errno says why.
[[nodiscard]] bool write_all(const Descriptor& file, std::string_view text);
// These throw Error, naming the file. The first changes nothing.
void require_writable(const Path& path);
void write_file(const Path& path, std::string_view text);
// Throws Error if the standard output cannot take what has been printed.
void flush_output();

inline constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";
// Throws Error, naming the file, if its first bytes show it to be UTF-16 or compressed.
void require_plain_text(std::string_view start, const Path& path);

}  // namespace lanai
