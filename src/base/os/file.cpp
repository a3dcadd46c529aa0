#include "base/os/file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cstdio>
#include <utility>

#include "base/error.hpp"
#include "base/size.hpp"

namespace lanai {

Descriptor& Descriptor::operator=(Descriptor&& other) noexcept {
  const Descriptor old{std::exchange(number_, other.release())};
  return *this;
}

Descriptor::~Descriptor() {
  if (number_ >= 0) ::close(number_);
}

Descriptor open_file(const Path& path, int flags, unsigned mode) {
  return Descriptor{::open(path.c_str(), flags | O_CLOEXEC, mode)};
}

FileReader::FileReader(const Path& path) : name_{path.string()}, file_{open_file(path, O_RDONLY)} {
  if (!file_) throw Error{"cannot read {}: {}", name_, errno_text()};
}

bool FileReader::append_to(std::string& text) {
  constexpr std::size_t piece = 1U << 16U;
  const auto old_size = text.size();
  text.resize(old_size + piece);
  const auto count = TEMP_FAILURE_RETRY(::read(file_.get(), &text[old_size], piece));
  if (count < 0) throw Error{"cannot read {}: {}", name_, errno_text()};
  text.resize(old_size + static_cast<std::size_t>(count));
  return count > 0;
}

std::string read_file(const Path& path, std::size_t max_bytes) {
  FileReader reader{path};
  std::string text;
  while (reader.append_to(text)) {
    if (text.size() <= max_bytes) continue;
    throw Error{"{} is larger than the limit of {}", path.string(), format_size(static_cast<std::int64_t>(max_bytes))};
  }
  return text;
}

std::optional<Instant> modification_time(const Path& path) {
  struct stat status{};
  if (::stat(path.c_str(), &status) == 0) return from_epoch(status.st_mtime);
  if (errno == ENOENT || errno == ENOTDIR) return std::nullopt;
  throw Error{"cannot read {}: {}", path.string(), errno_text()};
}

void require_writable(const Path& path) {
  std::error_code ignored;
  if (std::filesystem::is_directory(path, ignored)) throw Error{"cannot write {}: it is a folder", path.string()};
  const auto checked = std::filesystem::exists(path, ignored) ? path : Path{"."} / path.parent_path();
  if (::access(checked.c_str(), W_OK) != 0) throw Error{"cannot write {}: {}", path.string(), errno_text()};
}

bool write_all(const Descriptor& file, std::string_view text) {
  while (!text.empty()) {
    const auto count = TEMP_FAILURE_RETRY(::write(file.get(), text.data(), text.size()));
    if (count < 0) return false;
    text.remove_prefix(static_cast<std::size_t>(count));
  }
  return true;
}

void write_file(const Path& path, std::string_view text) {
  const auto fail = [&] { throw Error{"cannot write {}: {}", path.string(), errno_text()}; };
  auto file = open_file(path, O_WRONLY | O_CREAT | O_TRUNC, 0666);
  if (!file || !write_all(file, text) || ::close(file.release()) != 0) fail();
}

void flush_output() {
  if (std::fflush(stdout) != 0) throw Error{"cannot write the output: {}", errno_text()};
}

void require_plain_text(std::string_view start, const Path& path) {
  constexpr std::array<std::pair<std::string_view, std::string_view>, 5> packers{{{"\x1f\x8b", "gunzip"},
                                                                                  {"BZh9", "bunzip2"},
                                                                                  {"\3757zXZ", "unxz"},
                                                                                  {"(\xb5/\xfd", "unzstd"},
                                                                                  {"PK\3\4", "unzip"}}};
  for (const auto& [magic, tool] : packers) {
    if (start.starts_with(magic)) throw Error{"{} is compressed; unpack it with {}", path.string(), tool};
  }
  if (start.starts_with("\xff\xfe") || start.starts_with("\xfe\xff") ||
      start.substr(0, 2).find('\0') != std::string_view::npos) {
    throw Error{"{} is UTF-16 or binary, not plain text; save it as UTF-8", path.string()};
  }
}

}  // namespace lanai
