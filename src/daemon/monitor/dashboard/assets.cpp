#include "daemon/monitor/dashboard/assets.hpp"

#include <map>

// lanai_web_files holds each file's name and then its text, each ended by a zero byte. An empty name ends the list.
asm(R"(
  .pushsection .rodata
lanai_web_files:
  .irp name, index.html, icon.svg, style.css, app.js, dom.js, charts.js, tables.js, cluster.js, jobs.js, policy.js
  .asciz "/\name"
  .incbin "daemon/monitor/dashboard/web/\name"
  .byte 0
  .endr
  .byte 0
  .popsection
)");
extern "C" const char lanai_web_files[];  // NOLINT(modernize-avoid-c-arrays): the assembler knows its size

namespace lanai::dashboard {

std::optional<ApiResponse> find_asset(std::string_view path) {
  static const std::map<std::string_view, const char*> types{{"html", "text/html; charset=utf-8"},
                                                             {"svg", "image/svg+xml"},
                                                             {"css", "text/css; charset=utf-8"},
                                                             {"js", "text/javascript; charset=utf-8"}};
  if (path == "/") path = "/index.html";
  for (const auto* next = static_cast<const char*>(lanai_web_files); *next != 0;) {
    const std::string_view name{next};
    const std::string_view text{next + name.size() + 1};
    if (name == path) return ApiResponse{.head = std::string{text}, .type = types.at(name.substr(name.rfind('.') + 1))};
    next += name.size() + text.size() + 2;
  }
  return std::nullopt;
}

}  // namespace lanai::dashboard
