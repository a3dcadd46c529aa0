// The commands about the scheduler's own settings and running: showconfig, changeparam, resetstats and schedctl.
#include <array>
#include <map>

#include "base/error.hpp"
#include "base/text.hpp"
#include "cli/client.hpp"
#include "cli/commands.hpp"
#include "cli/node_layout.hpp"
#include "protocol/control_report.hpp"
#include "protocol/policy_report.hpp"

namespace lanai::commands {
namespace {

// The attributes of one name of a family share a line, as they do in Maui, unless their sources are wanted.
void print_settings(const SettingListing& listing, bool verbose) {
  fmt::print("# Lanai version {} (PID: {})\n\n", listing.version, listing.pid);
  std::vector<SettingSummary> lines;
  std::map<std::string_view, std::size_t> families;
  for (const auto& setting : listing.settings) {
    const bool joins = !verbose && cut(setting.name, "[").first.ends_with("CFG");
    if (const auto place = joins ? families.try_emplace(setting.name, lines.size()).first->second : lines.size();
        place < lines.size()) {
      lines[place].value += " " + setting.value;
    } else {
      lines.push_back(setting);
    }
  }
  for (const auto& [name, value, source] : lines)
    fmt::print("{:<31} {}\n", name, verbose ? fmt::format("{:<24} # {}", value, source) : value);
}

int list_parameters(Client& client, const Target& target, const std::string& name, bool verbose) {
  auto answer = client.ask<SettingListing>(target);
  const auto is_other = [&](const SettingSummary& each) {
    return upper(each.name).find(upper(name)) == std::string::npos;
  };
  std::erase_if(answer.report.settings, is_other);
  if (answer.report.settings.empty())
    throw Error{"no parameter in force has '{}' in its name; see lanai parameters", name};
  return client.show(answer, [&](const SettingListing& listing, auto) { print_settings(listing, verbose); });
}

int change_parameter(Client& client, const std::string& line) {
  return client.show(client.ask<ControlResult>("/v1/settings", to_json(SettingRequest{line})),
                     [](const ControlResult& done, auto) { fmt::print("\nparameters modified\n{}\n", done.result); });
}

int control_scheduler(Client& client, const ControlRequest& request) {
  return client.show(client.ask<ControlResult>("/v1/scheduler", to_json(request)),
                     [](const ControlResult& done, auto) { fmt::print("{}\n\n", done.result); });
}

// As SIMRESOURCETRACEFILE takes it.
void print_resource_trace(const NodeListing& listing, std::int64_t /*now*/) {
  for (const auto& node : listing.nodes) {
    const auto size = [&](std::string_view name) { return in_megabytes(node.configured, name); };
    std::vector<std::string> classes;
    for (const auto& [name, used] : node.classes) classes.push_back(fmt::format("{}:{}", name, size("procs")));
    fmt::print("COMPUTENODE {} 0 {} {} {}M {}M {}M {} {} {} 1 {} {} {} {} [DEFAULT] [NONE] [NONE] [NONE] [NONE]\n",
               is_up(node) ? "AVAILABLE" : "DRAINED", as_field(node.name),
               as_field(listing.manager.empty() && node.manager == "base" ? "" : node.manager), size("swap"),
               size("memory"), size("disk"), size("procs"), node.frame, node.slot, as_field(node.opsys),
               as_field(node.arch), as_field(bracketed(node.features)), as_field(bracketed(classes)));
  }
}

}  // namespace

int showconfig(Arguments& arguments) {
  std::string name;
  bool verbose = false;
  arguments.option("PARAMETER", name, "Only those that have this in their names");
  arguments.flag("-v", verbose, "Say where each was set");
  arguments.about(
      "It lists what is applied, with the defaults, in the syntax of maui.cfg. For the lines that are not applied, see "
      "lanai check-config.",
      {"showconfig", "showconfig -v DEFER"});
  Client client{arguments};
  return list_parameters(client, "/v1/settings", name, verbose);
}

int changeparam(Arguments& arguments) {
  std::vector<std::string> words;
  arguments.list("LINE", words, "A parameter and its value, as in maui.cfg");
  arguments.about(
      "A line that would not be applied is refused, and so is one that names a file, a program or a host of the "
      "scheduler's. The change lasts until maui.cfg is reloaded or the daemon restarts.",
      {"changeparam DEFERTIME 00:10:00", "changeparam 'USERCFG[dave]' MAXJOB=7"});
  Client client{arguments};
  return change_parameter(client, join(words, " "));
}

int resetstats(Arguments& arguments) {
  arguments.about("It clears what showstats shows. Fairshare usage and the daily statistics files stay as they are.",
                  {"resetstats"});
  Client client{arguments};
  return control_scheduler(client, {"reset-statistics"});
}

int schedctl(Arguments& arguments) {
  enum Action : std::uint8_t { stop_at, stop_after, resume, shut_down, list, modify, trace, simulated };
  std::array<bool, simulated + 1> is{};
  std::string value;
  arguments.flag("-s", is[stop_at], "Stop scheduling now, or at iteration VALUE");
  arguments.flag("-S", is[stop_after], "Stop after VALUE more iterations; by default one");
  arguments.flag("-r", is[resume], "Resume now, or in VALUE seconds");
  arguments.flag("-k", is[shut_down], "Shut the daemon down");
  arguments.flag("-l", is[list], "List the parameters, as showconfig does");
  arguments.flag("-m", is[modify], "Change the parameter in VALUE, as changeparam does");
  arguments.flag("-n", is[trace], "Print the nodes as a resource trace, for a simulation");
  arguments.flag("-f,-j", is[simulated], "Not applied: they are for a paused simulation of Maui's");
  arguments.option("VALUE", value, "For the flag before it");
  arguments.about(
      "While scheduling is stopped, no job is started or cancelled except by a command, and every command says so. A "
      "stop outlasts a restart of the daemon.",
      {"schedctl -s", "schedctl -r", "schedctl -m 'DEFERCOUNT 2'"});
  Client client{arguments};
  const auto number = [&](std::string_view purpose, std::int64_t otherwise) {
    return value.empty() ? otherwise : count_in(value, purpose);
  };
  const auto action = only_choice(is, "-s, -S, -r, -k, -l, -m and -n");
  if (!value.empty() && (action == shut_down || action == trace)) throw Error{"'{}' is one word too many", value};
  switch (action) {
    case stop_at: return control_scheduler(client, {.action = "stop", .iteration = number("iterations", 0)});
    case stop_after: return control_scheduler(client, {.action = "stop", .iterations = number("iterations", 1)});
    case resume: return control_scheduler(client, {.action = "resume", .seconds = number("seconds", 0)});
    case shut_down: return control_scheduler(client, {"shutdown"});
    case list: return list_parameters(client, "/v1/scheduler/settings", value, false);
    case modify: return change_parameter(client, value);
    case trace: return client.show(client.ask<NodeListing>("/v1/scheduler/nodes"), print_resource_trace);
    default: throw Error{"-f and -j are not applied: they are for a paused simulation of Maui's"};
  }
}

}  // namespace lanai::commands
