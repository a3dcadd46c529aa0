// The resource managers.
#include "base/text.hpp"
#include "config/parameters/readers.hpp"

namespace lanai {
namespace {

// [0], which the old names use, is the first manager whatever its name.
ManagerConfig& manager(Config& config, const Value& value) {
  const auto name = value.setting().index == "0" ? "" : value.setting().index;
  auto& first = config.managers.front();
  if (first.name.empty() && !parse_integer(name)) first.name = name;
  if (name.empty()) return first;
  const auto known = std::ranges::find(config.managers, name, &ManagerConfig::name);
  if (known != config.managers.end()) return *known;
  return config.managers.emplace_back(ManagerConfig{.name = name, .tag = Name{cut(name, ".").first}});
}

// A word that no adapter answers to is reported with the adapters' other limits.
void read_manager_type(Config& config, Value& value) {
  const auto type = value.keyword("PBS TORQUE OPENPBS LL SGE EXEC SIM WIKI SSS RMS LSF NATIVE OTHER PBS:RMS");
  manager(config, value).type = value.sourced(type);
}

void read_environment(Config& config, Value& value) {
  std::vector<std::string> variables;
  for (const auto each : split(value.setting().value, ",")) {
    if (each.starts_with('=') || each.find('=') == std::string_view::npos)
      value.refuse(Severity::error, fmt::format("'{}' is not NAME=value", each));
    variables.emplace_back(each);
  }
  manager(config, value).environment = std::move(variables);
}

void read_accepted_rules(Config& config, Value& value) {
  for (const auto name : split(value.setting().value, ", \t")) {
    if (cut(name, ".").second.empty())
      value.refuse(
          Severity::error,
          fmt::format(
              "'{}' is not the name of a rule, such as vnode.sharing; 'lanai check-config --ask-server' lists those",
              name));
    config.accepted_rules.emplace(name);
  }
}

void read_authentication(Config& config, Value& value) {
  using enum Authentication;
  auto& target = manager(config, value);
  target.authentication = value.choice<Authentication>(
      {{"AUTO", automatic}, {"TRQAUTHD", trqauthd}, {"SECUREPORT", reserved_port}, {"MUNGE", munge}, {"NONE", none}},
      "CHECKSUM PKI");
}

bool is_same_server(const ManagerConfig& one, const ManagerConfig& other) {
  const auto address = [](const ManagerConfig& each) {
    return std::tie(each.type, each.host, each.port, each.program, each.config_file, each.environment, each.node_file);
  };
  return address(one) == address(other);
}

// Empty if a manager after the first can be used.
std::string objection_to(const ManagerConfig& later, std::span<const ManagerConfig> earlier) {
  if (later.type.origin.file.empty()) return "a resource manager after the first needs a TYPE";
  const auto is_plain = [](char each) {
    return std::isalnum(static_cast<unsigned char>(each)) != 0 || each == '-' || each == '_';
  };
  if (later.tag.empty() || !std::ranges::all_of(later.tag.view(), is_plain))
    return "its name goes before its jobs' ids, so up to any dot it may have only letters, digits, - and _";
  for (const auto& each : earlier) {
    if (each.tag == later.tag) return fmt::format("up to its first dot, its name is that of RMCFG[{}]", each.name);
    if (is_same_server(each, later)) return fmt::format("it is the same server as RMCFG[{}]", each.label());
  }
  return "";
}

}  // namespace

void finish_managers(Config& config, Diagnostics& diagnostics) {
  std::vector<ManagerConfig> kept;
  for (auto& each : config.managers) {
    if (const auto objection = kept.empty() ? "" : objection_to(each, kept); !objection.empty()) {
      const auto is_its = [&](const Setting& line) { return line.name == "RMCFG" && line.index == each.name; };
      for (const auto& line : config.in_force) {
        if (!is_its(line)) continue;
        diagnostics.push_back(
            diagnose(line.origin, Severity::warning, fmt::format("{}: not applied: {}", line.label, objection)));
        diagnostics.back().unsafe = line.misspelling.empty();
      }
      std::erase_if(config.in_force, is_its);
      continue;
    }
    const auto require = [&](std::string_view type, const std::string& value, std::string_view attribute) {
      if (each.type.value == type && value.empty())
        diagnostics.push_back(
            diagnose(each.type.origin, Severity::error, fmt::format("TYPE={} needs a {}", type, attribute)));
    };
    require("SIM", each.node_file, "NODEFILE");
    require("EXEC", each.program, "PROGRAM");
    kept.push_back(std::move(each));
  }
  config.managers = std::move(kept);
}

std::vector<Parameter> manager_parameters() {
  using enum Support;
  return {
      {"", "RMPOLLINTERVAL", applied, [](Config& c, Value& v) { c.poll_interval = v.duration(Seconds{1}); },
       "The longest time between polls."},
      {"", "NODEPOLLFREQUENCY", applied, [](Config& c, Value& v) { c.node_poll_frequency = v.integer(0); },
       "Reads the nodes on every Nth poll, and after a failed start."},
      {"", "JOBAGGREGATIONTIME", applied, [](Config& c, Value& v) { c.aggregation_time = v.duration(); },
       "How long wake-ups must pause before they cause a poll."},
      {.names = "ACCEPTUNAPPLIED",
       .read = read_accepted_rules,
       .text = "Restrictions of the resource manager's that Lanai does not apply, and that are to block no job: names "
               "such as `vnode.sharing`. Lines add up.",
       .is_new = true},
      {"RMCFG", "MINETIME", applied, [](Config& c, Value& v) { c.aggregation_time = v.duration(); },
       "The same as JOBAGGREGATIONTIME."},
      {"RMCFG", "TYPE", applied, read_manager_type,
       "PBS, which finds out whether it is TORQUE or OPENPBS; either of those; LL; SGE; EXEC for a site's own adapter; "
       "or SIM for the embedded resource manager."},
      {"RMCFG", "HOST", applied, [](Config& c, Value& v) { manager(c, v).host = v.word(); },
       "The server; by default `$PBS_DEFAULT`, TORQUE's `server_name` file, or this host."},
      {"RMCFG", "PORT", applied, [](Config& c, Value& v) { manager(c, v).port = v.port(); }, "The server's port."},
      {"RMCFG", "EPORT", applied, [](Config& c, Value& v) { manager(c, v).event_port = v.port(); },
       "The port on which the server announces work; 0 for none."},
      {"RMCFG", "TIMEOUT", applied, [](Config& c, Value& v) { manager(c, v).timeout = v.duration(Seconds{1}); },
       "The deadline of each request."},
      {"RMCFG", "AUTHTYPE", applied, read_authentication, "AUTO, TRQAUTHD, SECUREPORT, MUNGE or NONE."},
      {"RMCFG", "AUTHSOCKET", applied, [](Config& c, Value& v) { manager(c, v).auth_socket = v.word(); },
       "The socket of `trqauthd` or `munged`, where it is not the usual one."},
      {"RMCFG", "SUSPENDSIG", applied, [](Config& c, Value& v) { manager(c, v).suspend_signal = v.word(); },
       "The signal that suspends a job. TORQUE frees its processors only for the default, `suspend`."},
      {"RMCFG", "ACCOUNTINGDIR", applied, [](Config& c, Value& v) { manager(c, v).accounting_folder = v.word(); },
       "The server's accounting logs, for the ends of jobs that Lanai did not see; by default under `$PBS_HOME` or "
       "`/var/spool/torque`."},
      {"RMCFG", "NODEFILE", applied, [](Config& c, Value& v) { manager(c, v).node_file = v.word(); },
       "For SIM: the output of `pbsnodes -x`."},
      {"RMCFG", "JOBFILE", applied, [](Config& c, Value& v) { manager(c, v).job_file = v.word(); },
       "For SIM: the output of `qstat -x -t`."},
      {"RMCFG", "QUEUEFILE", applied, [](Config& c, Value& v) { manager(c, v).queue_file = v.word(); },
       "For SIM: the output of `qstat -Qf`."},
      {"RMCFG", "PROGRAM", applied, [](Config& c, Value& v) { manager(c, v).program = v.word(); },
       "For EXEC: the adapter, relative to the home. For OPENPBS and LL: another than Lanai's own."},
      {"RMCFG", "LIBRARY", applied, [](Config& c, Value& v) { manager(c, v).library = v.word(); },
       "For OPENPBS: `libpbs`, where it is not under `PBS_EXEC`."},
      {"RMCFG", "CONFIGFILE", applied, [](Config& c, Value& v) { manager(c, v).config_file = v.word(); },
       "For OPENPBS: `pbs.conf`. For LL: `LOADL_CONFIG`. For EXEC: passed on."},
      {"RMCFG", "ENV", applied, read_environment, "For the adapter's programs: `NAME=value`, parted by commas."},
  };
}

}  // namespace lanai
