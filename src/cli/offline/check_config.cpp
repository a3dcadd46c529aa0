#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>

#include "base/contains.hpp"
#include "base/error.hpp"
#include "base/os/host.hpp"
#include "base/text.hpp"
#include "cli/commands.hpp"
#include "cli/emit.hpp"
#include "config/home.hpp"
#include "config/loader.hpp"
#include "config/name_check.hpp"
#include "config/node_check.hpp"
#include "config/remote_access.hpp"
#include "config/required_capabilities.hpp"
#include "dumps.hpp"
#include "explain/reports/unapplied_rules.hpp"
#include "registry.hpp"

namespace lanai::commands {
namespace {

// Notes if commands on other hosts could not reach the daemon, or could query it anonymously. The note is attached to
// the last line that concerns remote access.
void note_closed_port(const Config& config, Diagnostics& diagnostics) {
  const Setting* line = nullptr;
  for (const auto& each : config.in_force) {
    if (contains(split("SERVERHOST SERVERPORT SCHEDCFG.SERVER MUNGESOCKET ANONYMOUSQUERIES"), each.key())) line = &each;
  }
  if (line == nullptr || config.mode.value != ServerMode::normal) return;
  if (const auto access = remote_access(config); !access.is_open || config.remote.anonymous_queries.value)
    diagnostics.push_back(diagnose(line->origin, Severity::note, access.news));
}

// With TYPE=PBS, a first poll may fail while the adapter finds out whether the server is TORQUE or OpenPBS.
PollResult poll_server(ResourceManager& manager) {
  try {
    return manager.read(true);
  } catch (const ServerRefuses&) {
    throw;
  } catch (const Error&) {
    return manager.read(true);
  }
}

// Polls the resource manager, adds what it finds to `diagnostics`, and returns the server's queues.
std::vector<Queue> ask_server(const Config& config, const ManagerConfig& manager, const Path& home,
                              Diagnostics& diagnostics) {
  const auto report_finding = [&](Severity severity, std::string_view text) {
    diagnostics.push_back(diagnose(manager.type.origin, severity, fmt::format("RMCFG[{}]: {}", manager.label(), text)));
  };
  try {
    const auto poll = poll_server(*make_adapter(manager, {.home = home, .read_only = true}));
    const auto& cluster = *poll.cluster;
    for (const auto& warning : poll.warnings) report_finding(Severity::warning, warning);
    for (const auto& rule : list_unapplied_rules(cluster, config))
      report_finding(rule.needs_attention() ? Severity::warning : Severity::note, "not applied: " + rule.line());
    if (!cluster.manager_info(manager.tag).rules.scheduling)
      report_finding(Severity::warning, "the server has scheduling = false, so Lanai would start no job");
    if (cluster.hides_jobs())
      report_finding(Severity::note, "the server's query_other_jobs is not set, so users will see only their own jobs");
    if (config.managers.size() == 1)
      std::ranges::copy(check_node_expressions(config, cluster.nodes()), std::back_inserter(diagnostics));
    return cluster.queues();
  } catch (const Error& error) {
    report_finding(Severity::error, error.what());
    return {};
  }
}

// Notes the RMCFG attributes that the resource manager's TYPE ignores, and the policies that it cannot carry out.
void check_manager(const Config& config, const ManagerConfig& manager, const Path& home, Diagnostics& diagnostics) {
  try {
    const auto& kind = adapter_kind_of(manager);
    for (const auto& line : config.in_force) {
      const bool is_for_this_manager = line.index == manager.name || (manager.tag.empty() && line.is_global());
      if (line.name != "RMCFG" || !is_for_this_manager || kind.uses_attribute(line.attribute)) continue;
      diagnostics.push_back(
          diagnose(line.origin, Severity::note, fmt::format("{}: has no effect with TYPE={}", line.label, kind.type)));
    }
    if (kind.type == "SIM") return;  // the simulated resource manager has every capability
    const auto capabilities = kind.make(manager, {.home = home, .read_only = true})->capabilities();
    std::ranges::copy(check_capabilities(config, manager, capabilities), std::back_inserter(diagnostics));
  } catch (const Error& error) {
    diagnostics.push_back(
        diagnose(manager.type.origin, Severity::warning, fmt::format("RMCFG[{}]: {}", manager.label(), error.what())));
  }
}

struct DiagnosticEntry {
  std::string file;
  std::int64_t line = 0;  // 0 for the file as a whole
  std::string severity;   // note, warning or error
  std::string message;
  bool unsafe = false;  // Maui enforced this line, and Lanai would not

  LANAI_FIELDS(file, line, severity, message, unsafe)
};

struct DiagnosticListing {
  std::vector<DiagnosticEntry> diagnostics;

  LANAI_FIELDS(diagnostics)
};

DiagnosticListing listing_of(const Diagnostics& diagnostics) {
  DiagnosticListing listing;
  for (const auto& each : diagnostics) {
    listing.diagnostics.push_back({printable(each.file.view()), each.line, std::string{to_string(each.severity)},
                                   printable(each.message), each.unsafe});
  }
  return listing;
}

Message text_of(const Diagnostics& diagnostics) {
  if (diagnostics.empty() && ::isatty(STDOUT_FILENO) != 0) return {"Every line is applied.\n"};
  Message message;
  for (const auto& each : diagnostics)
    message.text +=
        fmt::format("{}{}\n", to_string(each), each.unsafe ? " (NORMAL mode needs --accept-unapplied)" : "");
  return message;
}

}  // namespace

int check_config(Arguments& arguments) {
  std::string file;
  std::string node_file;
  bool asks_server = false;
  arguments.option("FILE", file, "The configuration; by default the home's maui.cfg");
  arguments.option("--nodes", node_file, "The output of pbsnodes, against which to check node expressions");
  arguments.flag("--ask-server", asks_server,
                 "Query the resource manager, and list its rules that Lanai does not apply");
  const FormatFlags formats{arguments};
  arguments.about(
      "The command needs no daemon, and fails only if it finds an error. If the file sets SERVERHOST or SERVERPORT, it "
      "also says whether commands on other hosts could reach a daemon on this host. It runs the PROGRAM of each RMCFG "
      "line, to ask for that program's capabilities. --ask-server changes nothing in the server, and is safe beside "
      "another scheduler. The names of users and groups are checked too, unless FILE is given and may belong to "
      "another host.",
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
  emit(listing_of(diagnostics), formats.chosen(), text_of(diagnostics));
  return has_errors(diagnostics) ? 1 : 0;
}

}  // namespace lanai::commands
