// What reading a configuration has to say about one of its lines.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/os/file.hpp"
#include "model/config_location.hpp"

namespace lanai {

enum class Severity : std::uint8_t { note, warning, error };

struct Diagnostic {
  Name file;
  int line = 0;  // 0 for the file as a whole
  Severity severity = Severity::note;
  std::string message;
  bool unsafe = false;  // Maui enforced this line, and Lanai would not

  friend bool operator==(const Diagnostic&, const Diagnostic&) = default;
};

using Diagnostics = std::vector<Diagnostic>;

inline Diagnostic diagnose(const ConfigLocation& origin, Severity severity, std::string message) {
  return {origin.file, origin.line, severity, std::move(message)};
}

std::string_view to_string(Severity severity);
// FILE:LINE: warning: ...
std::string to_string(const Diagnostic& diagnostic);
bool has_errors(const Diagnostics& diagnostics);
// For a command that is about to use the file: prints all but the notes on stderr, and throws Error if any is an error.
void warn_or_refuse(const Diagnostics& diagnostics, const Path& file);

}  // namespace lanai
