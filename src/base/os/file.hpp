// Reading and writing files, with errors that name the file; and Descriptor, which owns a file descriptor.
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

// Owns a file descriptor, and closes it on destruction. Converts to false when it has none.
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

// Calls open(2), adding O_CLOEXEC. On failure the Descriptor is empty and errno is set.
Descriptor open_file(const Path& path, int flags, unsigned mode = 0);

// Reads a file piece by piece. Throws Error, naming the file.
class FileReader {
 public:
  explicit FileReader(const Path& path);
  // Appends up to 64 KB of the file to `text`. Returns false at the end of the file.
  bool append_to(std::string& text);

 private:
  std::string name_;
  Descriptor file_;
};

// The file's exact bytes. Throws Error, naming the file, if it cannot be read or holds more than `max_bytes`.
std::string read_file(const Path& path, std::size_t max_bytes);
// The file's modification time, or nullopt if it does not exist. Throws Error on any other failure.
std::optional<Instant> modification_time(const Path& path);
// Writes all of the text. On failure, returns false with errno set.
[[nodiscard]] bool write_all(const Descriptor& file, std::string_view text);
// Throws Error if the file could not be written or created. Changes nothing.
void require_writable(const Path& path);
// Creates or overwrites the file in place, so a failure can leave it incomplete. Throws Error, naming the file.
void write_file(const Path& path, std::string_view text);
// Flushes the standard output. Throws Error if that fails, as on a full disk.
void flush_output();

inline constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";
// Throws Error, naming the file, if `start`, the file's first bytes, shows it to be UTF-16, binary or compressed.
void require_plain_text(std::string_view start, const Path& path);

}  // namespace lanai
