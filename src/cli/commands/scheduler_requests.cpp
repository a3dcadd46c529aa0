#include "cli/commands/scheduler_requests.hpp"

#include <map>

#include "base/error.hpp"
#include "base/text.hpp"
#include "protocol/policy_report.hpp"

namespace lanai::commands {
namespace {

struct SettingsLayout {
  bool verbose = false;
};

// As in Maui, all the attributes of USERCFG[alice] and the like share a line. With -v, each has a line for its source.
void print_text(const Answer<SettingListing>& answer, SettingsLayout layout) {
  const auto& listing = answer.report;
  fmt::print("# Lanai version {} (PID: {})\n\n", listing.version, listing.pid);
  std::vector<SettingSummary> lines;
  std::map<std::string_view, std::size_t> families;
  for (const auto& setting : listing.settings) {
    const bool joins = !layout.verbose && cut(setting.name, "[").first.ends_with("CFG");
    if (const auto place = joins ? families.try_emplace(setting.name, lines.size()).first->second : lines.size();
        place < lines.size()) {
      lines[place].value += " " + setting.value;
    } else {
      lines.push_back(setting);
    }
  }
  for (const auto& [name, value, source] : lines)
    fmt::print("{:<31} {}\n", name, layout.verbose ? fmt::format("{:<24} # {}", value, source) : value);
}

}  // namespace

void list_parameters(Client& client, const ApiPath& path, const std::string& name, bool verbose) {
  auto answer = client.ask<SettingListing>(path);
  std::erase_if(answer.report.settings,
                [&](const SettingSummary& each) { return upper(each.name).find(upper(name)) == std::string::npos; });
  if (answer.report.settings.empty())
    throw Error{"no parameter in force has '{}' in its name; see lanai parameters", name};
  emit(answer, client.format(), SettingsLayout{verbose});
}

void change_parameter(Client& client, const std::string& line) {
  const auto answer = client.ask<ControlResult>("/v1/settings", to_json(SettingRequest{line}));
  emit(answer, client.format(), Message{fmt::format("\nparameters modified\n{}\n", answer.report.result)});
}

void control_scheduler(Client& client, const ControlRequest& request) {
  const auto answer = client.ask<ControlResult>("/v1/scheduler", to_json(request));
  emit(answer, client.format(), Message{answer.report.result + "\n\n"});
}

}  // namespace lanai::commands
