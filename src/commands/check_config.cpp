#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>

#include "base/contains.hpp"
#include "base/error.hpp"
#include "base/text.hpp"
#include "catalogue.hpp"
#include "commands/commands.hpp"
#include "config/home.hpp"
#include "config/loader.hpp"
#include "config/needs.hpp"
#include "config/node_check.hpp"
#include "config/remote_access.hpp"
#include "dumps.hpp"
#include "explain/json.hpp"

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
    const auto abilities = kind.make(manager, {.home = home, .read_only = true})->abilities();
    std::ranges::copy(unmet_needs(config, manager, abilities), std::back_inserter(diagnostics));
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
  arguments.option("FILE", file, "The configuration; by default the home's maui.cfg");
  arguments.option("--nodes", node_file, "The output of pbsnodes -x or -av -F json, to try node expressions on");
  arguments.flag("--json", json, "Print JSON");
  arguments.about(
      "It needs no daemon, and fails only on errors. For a file that names a SERVERHOST or a SERVERPORT, it also says "
      "whether commands on other hosts would get through to a daemon on this one. It runs the PROGRAM of an RMCFG "
      "line, to ask what that can do.",
      {"pbsnodes -x > nodes.xml", "lanai check-config /var/spool/maui/maui.cfg --nodes nodes.xml"});
  arguments.parse();

  const auto home = file.empty() ? Home::find() : Home{std::filesystem::absolute(file).parent_path(), file};
  auto [config, diagnostics] = load_config(home.config_file);
  for (const auto& manager : has_errors(diagnostics) ? std::vector<ManagerConfig>{} : config.managers)
    check_manager(config, manager, home.folder, diagnostics);
  if (!node_file.empty()) {
    std::ranges::copy(check_node_expressions(config, read_dump({.nodes = node_file})->nodes()),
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
