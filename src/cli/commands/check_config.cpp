#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>

#include "base/contains.hpp"
#include "base/error.hpp"
#include "base/os/host.hpp"
#include "base/text.hpp"
#include "cli/commands.hpp"
#include "config/home.hpp"
#include "config/loader.hpp"
#include "config/name_check.hpp"
#include "config/node_check.hpp"
#include "config/remote_access.hpp"
#include "config/required_capabilities.hpp"
#include "dumps.hpp"
#include "explain/reports/unapplied_rules.hpp"
#include "protocol/json.hpp"
#include "registry.hpp"

namespace lanai::commands {
namespace {

// At the last line that has to do with it.
void note_closed_port(const Config& config, Diagnostics& diagnostics) {
  const Setting* line = nullptr;
  for (const auto& each : config.in_force) {
    if (contains(split("SERVERHOST SERVERPORT SCHEDCFG.SERVER MUNGESOCKET ANONYMOUSQUERIES"), each.key())) line = &each;
  }
  if (line == nullptr || config.mode.value != ServerMode::normal) return;
  if (const auto access = remote_access(config); !access.is_open || config.remote.anonymous_queries.value)
    diagnostics.push_back(diagnose(line->origin, Severity::note, access.news));
}

// TYPE=PBS may need a second read to find out which PBS it is.
PollResult read_once(ResourceManager& manager) {
  try {
    return manager.read(true);
  } catch (const ServerRefuses&) {
    throw;
  } catch (const Error&) {
    return manager.read(true);
  }
}

// Returns the server's queues.
std::vector<Queue> ask_server(const Config& config, const ManagerConfig& manager, const Path& home,
                              Diagnostics& diagnostics) {
  const auto say = [&](Severity severity, std::string_view text) {
    diagnostics.push_back(diagnose(manager.type.origin, severity, fmt::format("RMCFG[{}]: {}", manager.label(), text)));
  };
  try {
    const auto reading = read_once(*make_manager(manager, {.home = home, .read_only = true}));
    const auto& cluster = *reading.cluster;
    for (const auto& warning : reading.warnings) say(Severity::warning, warning);
    for (const auto& rule : list_unapplied_rules(cluster, config))
      say(rule.needs_attention() ? Severity::warning : Severity::note, "not applied: " + rule.line());
    if (!cluster.management(manager.tag).rules.scheduling)
      say(Severity::warning, "the server has scheduling = false, so Lanai would start no job");
    if (cluster.hides_jobs())
      say(Severity::note, "the server's query_other_jobs is not set, so users will see only their own jobs");
    if (config.managers.size() == 1)
      std::ranges::copy(check_node_expressions(config, cluster.nodes()), std::back_inserter(diagnostics));
    return cluster.queues();
  } catch (const Error& error) {
    say(Severity::error, error.what());
    return {};
  }
}

void check_manager(const Config& config, const ManagerConfig& manager, const Path& home, Diagnostics& diagnostics) {
  try {
    const auto& kind = kind_of(manager);
    for (const auto& line : config.in_force) {
      const bool is_its = line.index == manager.name || (manager.tag.empty() && line.is_global());
      if (line.name != "RMCFG" || !is_its || kind.heeds(line.attribute)) continue;
      diagnostics.push_back(
          diagnose(line.origin, Severity::note, fmt::format("{}: has no effect with TYPE={}", line.label, kind.type)));
    }
    if (kind.type == "SIM") return;  // which can do all that a policy asks
    const auto capabilities = kind.make(manager, {.home = home, .read_only = true})->capabilities();
    std::ranges::copy(unmet_needs(config, manager, capabilities), std::back_inserter(diagnostics));
  } catch (const Error& error) {
    diagnostics.push_back(
        diagnose(manager.type.origin, Severity::warning, fmt::format("RMCFG[{}]: {}", manager.label(), error.what())));
  }
}

}  // namespace

int check_config(Arguments& arguments) {
  std::string file;
  std::string node_file;
  bool json = false;
  bool asks_server = false;
  arguments.option("FILE", file, "The configuration; by default the home's maui.cfg");
  arguments.option("--nodes", node_file, "The output of pbsnodes, to try node expressions on");
  arguments.flag("--ask-server", asks_server,
                 "Read the resource manager, and list its rules that Lanai does not apply");
  arguments.flag("--json", json, "Print JSON");
  arguments.about(
      "It needs no daemon, and fails only on errors. For a file that names a SERVERHOST or a SERVERPORT, it also says "
      "whether commands on other hosts would get through to a daemon on this one. It runs the PROGRAM of an RMCFG "
      "line, to ask what that can do. --ask-server changes nothing in the server, and is safe beside another "
      "scheduler. "
      "The names of users and groups are checked unless the FILE is given and may be another host's.",
      {"lanai check-config --ask-server", "pbsnodes -x > nodes.xml",
       "lanai check-config /var/spool/maui/maui.cfg --nodes nodes.xml"});
  arguments.parse();

  const auto home = file.empty() ? Home::find() : Home{std::filesystem::absolute(file).parent_path(), file};
  auto [config, diagnostics] = load_config(home.config_file);
  std::vector<Queue> queues;
  for (const auto& manager : has_errors(diagnostics) ? std::vector<ManagerConfig>{} : config.managers) {
    check_manager(config, manager, home.folder, diagnostics);
    if (asks_server)
      std::ranges::move(ask_server(config, manager, home.folder, diagnostics), std::back_inserter(queues));
  }
  std::ranges::move(check_class_names(config, queues), std::back_inserter(diagnostics));
  if (file.empty() || asks_server || is_local_host(config.server_host.value))
    std::ranges::move(check_user_and_group_names(config), std::back_inserter(diagnostics));
  if (!node_file.empty()) {
    std::ranges::copy(check_node_expressions(config, read_dump({.nodes = node_file}).cluster->nodes()),
                      std::back_inserter(diagnostics));
  }
  note_closed_port(config, diagnostics);
  if (json) {
    fmt::print("{{\"diagnostics\":{}}}\n", to_json(diagnostics));
  } else {
    for (const auto& diagnostic : diagnostics) {
      fmt::print("{}{}\n", to_string(diagnostic), diagnostic.unsafe ? " (NORMAL mode needs --accept-unapplied)" : "");
    }
  }
  if (diagnostics.empty() && !json && ::isatty(STDOUT_FILENO) != 0) fmt::print("Every line is applied.\n");
  return has_errors(diagnostics) ? 1 : 0;
}

}  // namespace lanai::commands
