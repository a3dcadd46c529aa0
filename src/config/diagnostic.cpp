#include "config/diagnostic.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "base/error.hpp"
#include "base/text.hpp"

namespace lanai {

std::string_view to_string(Severity severity) {
  constexpr std::array<std::string_view, 3> words{"note", "warning", "error"};
  return words.at(static_cast<std::size_t>(severity));
}

std::string to_string(const Diagnostic& diagnostic) {
  return printable(fmt::format("{}:{}: {}: {}", diagnostic.file.view(), diagnostic.line, to_string(diagnostic.severity),
                               diagnostic.message));
}

bool has_errors(const Diagnostics& diagnostics) {
  return std::ranges::count(diagnostics, Severity::error, &Diagnostic::severity) > 0;
}

void warn_or_refuse(const Diagnostics& diagnostics, const Path& file) {
  for (const auto& diagnostic : diagnostics) {
    if (diagnostic.severity != Severity::note) fmt::print(stderr, "{}\n", to_string(diagnostic));
  }
  if (has_errors(diagnostics)) throw Error{"{} has errors", file.string()};
}

}  // namespace lanai
