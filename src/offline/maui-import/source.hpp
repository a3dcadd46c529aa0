// Low-level reading of Maui's checkpoint and fairshare files, shared by the importers in this folder.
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

// Returns the file's contents. A crash can leave zero bytes in a file, so a file that is not plain text gets a warning
// and is still returned. Throws Error, naming the file, if it cannot be read.
std::string read_source(const Path& file, std::vector<std::string>& warnings);

// Formats a problem as "FILE:LINE: why".
std::string remark_at(const Path& file, std::size_t line, std::string_view why);

// One entry of the checkpoint: `KIND id time <element Name="value" ...></element>`. The element looks like XML, but
// Maui escapes nothing, so an XML parser cannot read it.
struct Entry {
  const Path& file;
  std::size_t line = 0;
  std::string_view id;
  std::optional<Instant> written;  // null if the time cannot be read
  std::string_view element;

  // The value of one of the element's attributes. Null if it is missing or malformed.
  [[nodiscard]] std::optional<std::string_view> text(std::string_view attribute) const;
  [[nodiscard]] std::optional<std::int64_t> number(std::string_view attribute) const;
  [[nodiscard]] std::string remark(std::string_view why) const { return remark_at(file, line, why); }
};

constexpr bool has_bit(std::int64_t bits, unsigned place) {
  return ((static_cast<std::uint64_t>(bits) >> place) & 1U) != 0;
}

}  // namespace lanai::migrate
