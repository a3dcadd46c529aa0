// Diagnostic: a note, warning or error about one line of maui.cfg. `lanai check-config` prints them, and the daemon
// logs them.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/os/file.hpp"
#include "model/config_location.hpp"

namespace lanai {

// A note needs no action. A warning is for a line that may not do what was meant. An error stops the file being used.
enum class Severity : std::uint8_t { note, warning, error };

struct Diagnostic {
  Name file;
  int line = 0;  // 0 for the file as a whole
  Severity severity = Severity::note;
  std::string message;
  bool unsafe = false;  // Maui enforced this line and Lanai does not, so NORMAL mode needs --accept-unapplied

  friend bool operator==(const Diagnostic&, const Diagnostic&) = default;
};

using Diagnostics = std::vector<Diagnostic>;

// Makes a Diagnostic for the line at `origin`.
inline Diagnostic diagnose(const ConfigLocation& origin, Severity severity, std::string message) {
  return {origin.file, origin.line, severity, std::move(message)};
}

std::string_view to_string(Severity severity);
// Formats as "FILE:LINE: warning: message".
std::string to_string(const Diagnostic& diagnostic);
bool has_errors(const Diagnostics& diagnostics);
// Prints the warnings and errors on stderr, and then throws Error if there is any error. For a command that is about to
// use the configuration in `file`.
void print_warnings_or_throw(const Diagnostics& diagnostics, const Path& file);

}  // namespace lanai
