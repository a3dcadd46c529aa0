#include "config/name_check.hpp"

#include <algorithm>
#include <set>

#include "base/os/deadline.hpp"
#include "base/os/host.hpp"
#include "base/text.hpp"
#include "config/config.hpp"

namespace lanai {
namespace {

// "; is X meant?", or empty if no known name is similar.
std::string suggestion_for(std::string_view name, const std::vector<std::string_view>& known) {
  const auto swapped =
      std::ranges::find_if(known, [&](std::string_view each) { return std::ranges::is_permutation(each, name); });
  const auto meant = swapped != known.end() ? *swapped : nearest(name, known);
  return meant ? fmt::format("; is {} meant?", *meant) : "";
}

// For each name in brackets other than DEFAULT, the first setting of the family that has it.
std::vector<const Setting*> first_lines_of(std::string_view family, const Config& config) {
  std::vector<const Setting*> lines;
  std::set<std::string_view> seen{default_name.view()};
  for (const auto& line : config.in_force) {
    if (line.name == family && seen.insert(line.index).second) lines.push_back(&line);
  }
  return lines;
}

}  // namespace

Diagnostics check_qos_names(const Config& config) {
  std::vector<std::string_view> defined{default_name.view()};
  for (const auto& line : config.written) {
    if (line.name == "QOSCFG") defined.push_back(line.index);
  }
  for (const auto* line : first_lines_of("QOSCFG", config)) defined.push_back(line->index);
  std::set<std::string_view> seen{defined.begin(), defined.end()};
  seen.insert("ALL");

  Diagnostics diagnostics;
  for (const auto& line : config.in_force) {
    if (line.attribute != "QLIST" && line.attribute != "QDEF") continue;
    for (const auto name : split(line.value, ",:|&^")) {
      if (!seen.insert(name).second) continue;
      diagnostics.push_back(diagnose(line.origin, Severity::warning,
                                     fmt::format("{}: no QOSCFG defines {}, so that QOS grants and limits nothing{}",
                                                 line.label, name, suggestion_for(name, defined))));
    }
  }
  return diagnostics;
}

Diagnostics check_class_names(const Config& config, std::span<const Queue> queues) {
  std::vector<std::string_view> known;
  for (const auto& queue : queues) known.push_back(queue.name.view());
  Diagnostics diagnostics;
  for (const auto* line : queues.empty() ? std::vector<const Setting*>{} : first_lines_of("CLASSCFG", config)) {
    if (contains(known, line->index)) continue;
    diagnostics.push_back(diagnose(line->origin, Severity::warning,
                                   fmt::format("CLASSCFG[{0}]: the resource manager has no queue {0}{1}", line->index,
                                               suggestion_for(line->index, known))));
  }
  return diagnostics;
}

Diagnostics check_user_and_group_names(const Config& config) {
  Diagnostics diagnostics;
  for (const bool is_user : {true, false}) {
    for (const auto* line : first_lines_of(is_user ? "USERCFG" : "GROUPCFG", config)) {
      const auto warn = [&](std::string_view text) {
        diagnostics.push_back(
            diagnose(line->origin, Severity::warning, fmt::format("{}[{}]: {}", line->name, line->index, text)));
      };
      try {
        if (!parse_integer(line->index) && (is_user ? group_of(line->index).empty() : !group_exists(line->index)))
          warn(fmt::format("this host knows no {} {}", is_user ? "user" : "group", line->index));
      } catch (const Timeout& error) {
        warn(fmt::format("this name and the later ones are not checked: {}", error.what()));
        return diagnostics;
      }
    }
  }
  return diagnostics;
}

}  // namespace lanai
