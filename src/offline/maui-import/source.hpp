// The files that Maui leaves, and the entries of its checkpoint.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/os/file.hpp"
#include "base/time.hpp"

namespace lanai::migrate {

// Throws Error, naming the file.
// A crash can leave zeros in it, so one that is not text gets a warning, and is read for what can be saved.
std::string read_source(const Path& file, std::vector<std::string>& warnings);

// "FILE:LINE: why"
std::string remark_at(const Path& file, std::size_t line, std::string_view why);

// `KIND id time <element Name="value" ...></element>`. It looks like XML, but Maui escapes nothing.
struct Entry {
  const Path& file;
  std::size_t line = 0;
  std::string_view id;
  std::optional<Instant> written;
  std::string_view element;

  [[nodiscard]] std::optional<std::string_view> text(std::string_view attribute) const;
  [[nodiscard]] std::optional<std::int64_t> number(std::string_view attribute) const;
  [[nodiscard]] std::string remark(std::string_view why) const { return remark_at(file, line, why); }
};

constexpr bool has_bit(std::int64_t bits, unsigned place) {
  return ((static_cast<std::uint64_t>(bits) >> place) & 1U) != 0;
}

}  // namespace lanai::migrate
