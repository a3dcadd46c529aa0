#include "config/listing.hpp"

#include <fmt/core.h>

#include <map>

#include "base/text.hpp"
#include "config/config.hpp"
#include "config/parameters/parameters.hpp"

namespace lanai {
namespace {

ListedSetting as_written(const Setting& setting) {
  // A Maui 3.0 limit parameter sets only a part of a modern limit, so it cannot be shown under the modern name.
  if (setting.part != Setting::Part::whole) return {upper(setting.label), setting.value, setting.origin};
  const auto index = setting.index.empty() && setting.name == "RESERVATIONQOSLIST" ? "0" : setting.index;
  auto name = index.empty() ? setting.name : fmt::format("{}[{}]", setting.name, index);
  if (setting.attribute.empty()) return {std::move(name), setting.value, setting.origin};
  const auto* const quote = setting.value.find(' ') != std::string::npos ? "'" : "";
  return {std::move(name),
          fmt::format("{0}{1}={2}{3}{2}", setting.attribute,
                      setting.qualifier.empty() ? "" : "[" + setting.qualifier + "]", quote, setting.value),
          setting.origin};
}

}  // namespace

std::vector<ListedSetting> list_settings(const Config& config) {
  std::vector<ListedSetting> lines;
  std::map<std::string_view, std::size_t> line_of_name;
  for (const auto& parameter : applied_parameters()) {
    if (parameter.show == nullptr) continue;
    for (const auto name : split(parameter.names)) {
      auto value = parameter.show(config, name);
      if (!value) continue;
      line_of_name.emplace(name, lines.size());
      lines.push_back(
          {fmt::format("{}{}", name, parameter.has(Trait::shown_with_index) ? "[0]" : ""), std::move(*value)});
    }
  }
  for (const auto& setting : config.in_force) {
    const bool is_plain = setting.attribute.empty() && setting.is_global();
    const auto listed = is_plain ? line_of_name.find(setting.name) : line_of_name.end();
    if (listed != line_of_name.end()) {
      lines[listed->second].origin = setting.origin;
    } else {
      lines.push_back(as_written(setting));
    }
  }
  return lines;
}

}  // namespace lanai
