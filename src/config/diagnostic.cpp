#include "config/diagnostic.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"

namespace lanai {

std::string_view to_string(Severity severity) {
  switch (severity) {
    case Severity::note: return "note";
    case Severity::warning: return "warning";
    case Severity::error: break;
  }
  return "error";
}

std::string to_string(const Diagnostic& diagnostic) {
  return printable(fmt::format("{}:{}: {}: {}", diagnostic.file.view(), diagnostic.line, to_string(diagnostic.severity),
                               diagnostic.message));
}

bool has_errors(const Diagnostics& diagnostics) {
  return std::ranges::count(diagnostics, Severity::error, &Diagnostic::severity) > 0;
}

void print_warnings_or_throw(const Diagnostics& diagnostics, const Path& file) {
  for (const auto& diagnostic : diagnostics) {
    if (diagnostic.severity != Severity::note) fmt::print(stderr, "{}\n", to_string(diagnostic));
  }
  if (has_errors(diagnostics)) throw Error{"{} has errors", file.string()};
}

}  // namespace lanai
