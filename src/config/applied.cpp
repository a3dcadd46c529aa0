// The parameters that Lanai applies.
#include <algorithm>
#include <vector>

#include "base/pattern.hpp"
#include "base/text.hpp"
#include "config/parameters.hpp"
#include "config/value.hpp"

namespace lanai {
namespace {

// Far above any real setting, and small enough to add and multiply safely.
constexpr std::int64_t max_weight = 1'000'000'000'000;
constexpr std::int64_t max_count = 1'000'000'000;

// From USERCFG, USERLIST and the like.
CredentialKind kind_named_by(std::string_view word) {
  if (word.starts_with("USER")) return CredentialKind::user;
  if (word.starts_with("GROUP")) return CredentialKind::group;
  if (word.starts_with("ACCOUNT")) return CredentialKind::account;
  if (word.starts_with("CLASS")) return CredentialKind::queue;
  return word.starts_with("QOS") ? CredentialKind::qos : CredentialKind::system;
}

CredentialPolicy& credential(Config& config, const Value& value) {
  const auto kind = kind_named_by(value.setting().name);
  if (kind == CredentialKind::system) return config.credentials.of(kind, default_name);
  const auto& name = value.setting().index;
  if (name.empty()) value.refuse(Severity::warning, "has no effect without a [name] or [DEFAULT]");
  if (name != "DEFAULT" && upper(name) == "DEFAULT" && kind != CredentialKind::queue) {
    value.report(Severity::warning,
                 fmt::format("'{}' is one name, as in Maui; for all the others, write DEFAULT", name));
  }
  if (name.find_first_of(", *") != std::string::npos) {
    value.report(Severity::warning, fmt::format("'{}' is one name, as in Maui; write a line for each", name));
  }
  return config.credentials.of(kind, Name{name});
}

// [0], which the old names use, is the first manager whatever its name.
ManagerConfig& manager(Config& config, const Value& value) {
  const auto name = value.setting().index == "0" ? "" : value.setting().index;
  if (config.managers.empty()) config.managers.emplace_back();
  auto& first = config.managers.front();
  if (first.name.empty() && !parse_integer(name)) first.name = name;
  if (!name.empty() && name != first.name) value.refuse_restriction("only the first resource manager is used");
  return first;
}

StandingReservation& reservation(Config& config, const Value& value) {
  const Name name{value.setting().index};
  const auto known = std::ranges::find(config.standing_reservations, name, &StandingReservation::name);
  if (known != config.standing_reservations.end()) return *known;
  return config.standing_reservations.emplace_back(StandingReservation{.name = name});
}

void read_admins(Config& config, Value& value) {
  auto names = value.words();
  for (const auto& name : names) {
    if (name != "ALL" && upper(name) == "ALL") {
      value.report(Severity::warning, fmt::format("'{}' is a user's name, as in Maui; for everyone, write ALL", name));
    }
    if (name.find(',') != std::string::npos) {
      value.report(Severity::warning, fmt::format("'{}' is one user's name, as in Maui; part names by blanks", name));
    }
  }
  config.admins.at(static_cast<std::size_t>(value.setting().name.back() - '1')) = std::move(names);
}

void read_mode(Config& config, Value& value) {
  std::string mode;
  try {
    mode = value.keyword("NORMAL TEST SIMULATION PROFILE SINGLESTEP");
  } catch (const SettingRefused&) {
    // Falling back on NORMAL would start jobs for somebody who meant only to watch.
    value.refuse(Severity::error,
                 fmt::format("'{}' is not a mode; write NORMAL, TEST or SIMULATION", value.setting().value));
  }
  using enum ServerMode;
  config.mode = value.sourced(mode == "NORMAL" ? normal : unsupported);
  if (mode == "TEST") config.mode.value = test;
  if (mode == "SIMULATION") config.mode.value = simulation;
  if (config.mode.value != unsupported) return;
  value.report(Severity::warning, mode + " is not applied; lanaid runs only in NORMAL, TEST or SIMULATION mode");
}

void read_server(Config& config, Value& value) {
  const auto text = value.word();
  const auto [host, port] = cut(text, ":");
  const auto number = port.empty() ? config.server_port : parse_integer(port).value_or(0);
  if (number < 1 || number > UINT16_MAX) value.refuse(Severity::error, fmt::format("'{}' is not a port", port));
  config.server_host = value.sourced(std::string{host});
  config.server_port = static_cast<std::uint16_t>(number);
}

void read_manager_type(Config& config, Value& value) {
  auto& target = manager(config, value);
  target.type = value.sourced(value.keyword("PBS SIM WIKI LL SGE SSS RMS LSF NATIVE OTHER PBS:RMS"));
  if (target.type.value == "PBS" || target.type.value == "SIM") return;
  value.report(Severity::warning, target.type.value + " is not applied; lanaid runs only with PBS or SIM");
}

void read_authentication(Config& config, Value& value) {
  using enum Authentication;
  auto& target = manager(config, value);
  target.authentication = value.choice<Authentication>(
      {{"AUTO", automatic}, {"TRQAUTHD", trqauthd}, {"SECUREPORT", reserved_port}, {"MUNGE", munge}, {"NONE", none}},
      "CHECKSUM PKI");
}

void read_backfill_policy(Config& config, Value& value) {
  using enum BackfillPolicy;
  if (parse_boolean(value.setting().value) == false) {
    config.backfill.policy = value.sourced(none);
    return;
  }
  config.backfill.policy = value.sourced(value.choice<BackfillPolicy>({{"FIRSTFIT", first_fit},
                                                                       {"BESTFIT", best_fit},
                                                                       {"GREEDY", greedy},
                                                                       {"NONE", none},
                                                                       {"BESTTIMEFIT", first_fit},
                                                                       {"LAZY", first_fit}},
                                                                      "PREEMPT"));
  if (config.backfill.policy.value == greedy) value.report(Severity::note, "GREEDY works; in Maui it started nothing");
}

void read_backfill_metric(Config& config, Value& value) {
  using enum BackfillMetric;
  config.backfill.metric = value.choice<BackfillMetric>(
      {{"PROCS", procs}, {"SECONDS", seconds}, {"PROCSECONDS", proc_seconds}, {"NODES", nodes}});
  if (config.backfill.metric == nodes) value.report(Severity::note, "NODES counts nodes; Maui counted processors");
}

void read_node_match(Config& config, Value& value) {
  bool nodes = false;
  bool procs = false;
  if (value.names().empty()) value.refuse(Severity::error, "a value is missing");
  for (const auto word : value.names()) {
    (value.keyword("EXACTNODE EXACTPROC", word.view()) == "EXACTNODE" ? nodes : procs) = true;
  }
  config.exact_node = value.sourced(nodes);
  config.exact_proc = value.sourced(procs);
}

void read_node_access(Config& config, Value& value) {
  const auto policy = value.keyword("SHARED SINGLEJOB SINGLETASK SINGLEUSER");
  if (policy != "SHARED" && policy != "SINGLEJOB") value.refuse_restriction(policy + " is not applied");
  config.single_job_nodes = value.sourced(policy == "SINGLEJOB");
}

// MAXJOB[USER] on a class is MAXJOBPERUSER. Maui enforces no other second dimension.
void read_limit(Config& config, Value& value) {
  const auto& setting = value.setting();
  const bool jobs = setting.attribute.starts_with("MAXJOB");
  const bool per_user = setting.attribute.ends_with("PERUSER") || !setting.qualifier.empty();
  if (!setting.qualifier.empty() && (setting.name != "CLASSCFG" || upper(setting.qualifier) != "USER")) {
    value.refuse(Severity::warning, "has no effect, as in Maui; only a class's limit for each [USER] works");
  }
  auto& policy = credential(config, value);
  if (jobs) value.limit_into(per_user ? policy.max_jobs_per_user : policy.max_jobs);
  if (!jobs) value.limit_into(per_user ? policy.max_procs_per_user : policy.max_procs);
  if (setting.old_name && !jobs && setting.name != "USERCFG" && setting.part != Setting::Part::on_off) {
    value.report(Severity::note, "limits processors; Maui limited nodes by it");
  }
}

void read_qos_list(Config& config, Value& value) {
  QosList list;
  std::string_view text = value.setting().value;
  if (text.ends_with('&') || text.ends_with('^')) {
    list.rule = text.ends_with('&') ? QosList::Rule::ceiling : QosList::Rule::alone;
    text.remove_suffix(1);
  }
  for (const auto name : split(text, ",:|")) list.names.emplace_back(name);
  config.known_qos.insert(list.names.begin(), list.names.end());
  credential(config, value).qos_list = value.sourced(std::move(list));
}

void read_default_qos(Config& config, Value& value) {
  const Name qos{value.word()};
  credential(config, value).default_qos = value.sourced(qos);
  config.known_qos.insert(qos);
}

// A comma inside braces belongs to its expression: node[0-9]{1,2}.
std::vector<std::string> split_expressions(std::string_view text) {
  std::vector<std::string> expressions(1);
  bool in_braces = false;
  for (const char character : text) {
    if (character == '{' || character == '}') in_braces = character == '{';
    if (character == ' ' || (character == ',' && !in_braces)) {
      expressions.emplace_back();
    } else {
      expressions.back() += character;
    }
  }
  std::erase(expressions, "");
  return expressions;
}

void read_hosts(Config& config, Value& value) {
  auto expressions = split_expressions(value.setting().value);
  if (expressions.empty()) value.refuse(Severity::error, "a value is missing");
  try {
    for (const auto& expression : expressions) static_cast<void>(NodeExpression{expression, true});
  } catch (const Error& error) {
    value.refuse(Severity::error, error.what());
  }
  auto& hosts = reservation(config, value).hosts;
  hosts.value.insert(hosts.value.end(), expressions.begin(), expressions.end());
  hosts.origin = value.setting().origin;
}

void read_access_list(Config& config, Value& value) {
  for (const auto name : value.names()) {
    reservation(config, value)
        .admits.emplace_back(kind_named_by(value.setting().attribute), Name{cut(name.view(), "+").first});
  }
}

std::vector<Parameter> daemon_parameters() {
  using enum Support;
  return {
      {"", "SERVERMODE", applied, read_mode,
       "NORMAL schedules. TEST decides and explains, but changes nothing. SIMULATION replays a log, as `lanai "
       "simulate` does."},
      {"SCHEDCFG", "MODE", applied, read_mode, "The same as SERVERMODE."},
      {"", "SERVERHOST", applied, [](Config& c, Value& v) { c.server_host = v.sourced(v.word()); },
       "The one host on which `lanaid` may run in NORMAL mode."},
      {"", "SERVERPORT", applied, [](Config& c, Value& v) { c.server_port = v.port(); },
       "Maui's port: while it is in use, NORMAL mode does not start. Lanai does not listen there."},
      {"SCHEDCFG", "SERVER", applied, read_server, "SERVERHOST and SERVERPORT, as `host:port`."},
      {"", "LOCKFILE", applied, [](Config& c, Value& v) { c.lock_file = v.word(); },
       "Maui's process-id file. NORMAL mode locks it and writes its own id there."},
      {"", "CHECKPOINTFILE", applied, [](Config& c, Value& v) { c.checkpoint_file = v.word(); },
       "Maui's saved state, read to see whether a switch would lose holds or reservations."},
      {"", "CHECKPOINTEXPIRATIONTIME", applied, [](Config& c, Value& v) { c.record_lifetime = v.duration(); },
       "How long the holds and counts of a job that the server no longer lists are kept."},
      {"", "CLIENTTIMEOUT", applied, [](Config& c, Value& v) { c.client_timeout = v.duration(Seconds{1}); },
       "How long a command waits for the daemon."},
      {"", "ADMIN1 ADMIN2 ADMIN3", applied, read_admins,
       "Users, or ALL. ADMIN1 and ADMIN2 may set and release any hold; all three may see any job.", true},
      {"", "USEJOBREGEX", applied, [](Config& c, Value& v) { c.unanchored_job_patterns = v.boolean(); },
       "Lets a job pattern match part of an id."},
      {"", "LOGDIR", applied, [](Config& c, Value& v) { c.log.directory = v.word(); },
       "The log's folder, relative to the home."},
      {"", "LOGFILE", applied, [](Config& c, Value& v) { c.log.file = v.word(); }, "The log, relative to LOGDIR."},
      {"", "LOGLEVEL", applied, [](Config& c, Value& v) { c.log.level = v.integer(0); },
       "0 logs faults and holds, 1 adds starts, 4 adds every pass."},
      {"", "LOGFILEMAXSIZE", applied, [](Config& c, Value& v) { c.log.max_bytes = v.integer(0); },
       "Bytes at which the log rolls; 0 is never."},
      {"", "LOGFILEROLLDEPTH", applied, [](Config& c, Value& v) { c.log.roll_depth = v.integer(0, 1000); },
       "Rolled logs to keep."},
  };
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
      {"RMCFG", "MINETIME", applied, [](Config& c, Value& v) { c.aggregation_time = v.duration(); },
       "The same as JOBAGGREGATIONTIME."},
      {"RMCFG", "TYPE", applied, read_manager_type, "PBS for TORQUE, or SIM for the embedded resource manager."},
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
      {"RMCFG", "NODEFILE", applied, [](Config& c, Value& v) { manager(c, v).node_file = v.word(); },
       "For SIM: the output of `pbsnodes -x`."},
      {"RMCFG", "JOBFILE", applied, [](Config& c, Value& v) { manager(c, v).job_file = v.word(); },
       "For SIM: the output of `qstat -x -t`."},
      {"RMCFG", "QUEUEFILE", applied, [](Config& c, Value& v) { manager(c, v).queue_file = v.word(); },
       "For SIM: the output of `qstat -Qf`."},
      {"AMCFG", "TYPE", applied,
       [](Config&, Value& v) {
         if (v.keyword("NONE GOLD QBANK FILE RESD") != "NONE") v.refuse_restriction("not applied: no job is charged");
       },
       "Only NONE."},
  };
}

std::vector<Parameter> order_parameters() {
  using enum Support;
  return {
      {"", "SERVICEWEIGHT", applied,
       [](Config& c, Value& v) { c.priority.service_weight = v.integer(-max_weight, max_weight); },
       "Multiplies the priority earned by waiting."},
      {"", "SERVICEWCAP", applied, [](Config& c, Value& v) { c.priority.service_cap = v.integer(); },
       "Caps that priority before SERVICEWEIGHT; 0 is no cap."},
      {"", "QUEUETIMEWEIGHT", applied,
       [](Config& c, Value& v) { c.priority.queue_time_weight = v.sourced(v.integer(-max_weight, max_weight)); },
       "Priority for each minute waited."},
      {"", "QUEUETIMECAP", applied, [](Config& c, Value& v) { c.priority.queue_time_cap = v.integer(); },
       "The most minutes that count; 0 is no cap."},
      {"", "ENABLENEGJOBPRIORITY", applied, [](Config& c, Value& v) { c.priority.allow_negative = v.boolean(); },
       "Lets priority fall below 1."},
      {"", "REJECTNEGPRIOJOBS", applied,
       [](Config& c, Value& v) { c.priority.reject_negative = v.sourced(v.boolean()); },
       "Blocks jobs of negative priority."},
      {"", "JOBPRIOACCRUALPOLICY", applied,
       [](Config& c, Value& v) {
         using enum Accrual;
         c.priority.accrual =
             v.choice<Accrual>({{"ALWAYS", always}, {"QUEUEPOLICY", queue_policy}, {"FULLPOLICY", full_policy}});
       },
       "When waiting counts: ALWAYS, QUEUEPOLICY (not over a limit or held in PBS) or FULLPOLICY (never when "
       "blocked)."},
      {"", "DEFERTIME", applied, [](Config& c, Value& v) { c.deferral.time = v.sourced(v.duration()); },
       "The longest that one deferral lasts; 0 turns deferral off."},
      {"", "DEFERCOUNT", applied, [](Config& c, Value& v) { c.deferral.count = v.sourced(v.integer(0, max_count)); },
       "Deferrals allowed before a batch hold; 0 is any number."},
      {"", "DEFERSTARTCOUNT", applied, [](Config& c, Value& v) { c.deferral.start_count = v.integer(0); },
       "Failed starts in a row that defer a job."},
      {"", "BACKFILLPOLICY", applied, read_backfill_policy,
       "FIRSTFIT (also BESTTIMEFIT and LAZY), BESTFIT, GREEDY or NONE."},
      {"", "BACKFILLMETRIC", applied, read_backfill_metric,
       "What BESTFIT and GREEDY maximise: PROCS, SECONDS, PROCSECONDS or NODES."},
      {"", "BACKFILLDEPTH", applied, [](Config& c, Value& v) { c.backfill.depth = v.sourced(v.integer(0)); },
       "How many of the jobs that fit are candidates in one pass; 0 is all."},
      {"", "BACKFILLMAXSCHEDULES", applied, [](Config& c, Value& v) { c.backfill.max_schedules = v.integer(0); },
       "Combinations that GREEDY may try."},
      {"", "RESERVATIONDEPTH", applied, [](Config& c, Value& v) { c.reservation_depth = v.sourced(v.integer(0)); },
       "How many waiting jobs get a reservation."},
      {"", "RESERVATIONPOLICY", applied,
       [](Config& c, Value& v) {
         using enum ReservationPolicy;
         c.reservation_policy = v.sourced(v.choice<ReservationPolicy>(
             {{"CURRENTHIGHEST", current_highest}, {"HIGHEST", highest}, {"NEVER", never}}));
       },
       "CURRENTHIGHEST reserves for whoever leads now, HIGHEST lets a job keep its reservation, NEVER makes none."},
  };
}

std::vector<Parameter> node_parameters() {
  using enum Support;
  return {
      {"", "NODEALLOCATIONPOLICY", applied,
       [](Config& c, Value& v) {
         using enum NodeOrder;
         c.node_order = v.choice<NodeOrder>(
             {{"LASTAVAILABLE", last_available}, {"FIRSTAVAILABLE", first_available}, {"MINRESOURCE", min_resource}},
             "PRIORITY CPULOAD FASTEST MAXBALANCE CONTIGUOUS LOCAL");
       },
       "LASTAVAILABLE, FIRSTAVAILABLE or MINRESOURCE."},
      {"", "JOBNODEMATCHPOLICY", applied, read_node_match,
       "EXACTNODE gives `nodes=N` N distinct nodes; EXACTPROC gives `ppn=P` nodes of exactly P processors."},
      {"", "NODEACCESSPOLICY", applied, read_node_access, "SHARED or SINGLEJOB."},
      {"", "ENABLEMULTIREQJOBS", applied, [](Config& c, Value& v) { c.multi_part_jobs = v.sourced(v.boolean()); },
       "Allows requests such as `nodes=1:ppn=2+2:ppn=1`."},
      {"", "NODEREGEXANCHORED", applied, [](Config& c, Value& v) { c.anchored_node_expressions = v.boolean(); },
       "FALSE lets a node expression match part of a name, as in Maui."},
      {"SRCFG", "HOSTLIST", applied, read_hosts, "Node expressions, parted by commas."},
      {"SRCFG", "PERIOD", applied, [](Config&, Value& v) { v.keyword("INFINITY DAY WEEK"); }, "Only INFINITY."},
      {"SRCFG", "ACCESS", applied, [](Config&, Value& v) { v.keyword("SHARED DEDICATED"); },
       "Either way, a job needs access to every reservation on a node."},
      {"SRCFG", "USERLIST GROUPLIST ACCOUNTLIST CLASSLIST QOSLIST", applied, read_access_list,
       "Whose jobs may use the nodes. They take those nodes first.", true},
  };
}

std::vector<Parameter> limit_parameters() {
  using enum Support;
  return {
      {"", "SYSTEMMAXPROCPERJOB", applied, [](Config& c, Value& v) { c.max_procs_per_job = v.bound(); },
       "A wider job is deferred."},
      {"", "SYSTEMMAXJOBWALLTIME", applied, [](Config& c, Value& v) { c.max_walltime = v.duration_bound(); },
       "A longer job is deferred."},
      {"", "SYSTEMMAXPROCSECONDPERJOB", applied, [](Config& c, Value& v) { c.max_proc_seconds_per_job = v.bound(); },
       "A job of more processor-seconds is deferred."},
      {credential_families, "MAXJOB MAXPROC", applied, read_limit, "Running jobs or processors: `N` or `soft,hard`."},
      {"CLASSCFG", "MAXJOBPERUSER MAXPROCPERUSER", applied, read_limit, "The same, for each user in the class."},
      {"CLASSCFG", "MAXNODEPERJOB", applied,
       [](Config& c, Value& v) { credential(c, v).max_nodes_per_job = v.bound(); },
       "A job of more nodes gets a batch hold."},
      {"CLASSCFG", "MAXPROCPERJOB", applied,
       [](Config& c, Value& v) { credential(c, v).max_procs_per_job = v.bound(); },
       "A job of more processors gets a batch hold."},
      {"CLASSCFG USERCFG GROUPCFG", "MAX.WCLIMIT", applied,
       [](Config& c, Value& v) { credential(c, v).max_walltime = v.duration_bound(); },
       "A longer job gets a batch hold."},
      {"CLASSCFG QOSCFG", "DEFAULT.WCLIMIT", applied,
       [](Config& c, Value& v) { credential(c, v).default_walltime = v.duration_bound(); },
       "The walltime planned for a job that names none."},
      {"USERCFG GROUPCFG ACCOUNTCFG CLASSCFG SYSCFG", "QLIST", applied, read_qos_list,
       "The QOS that may be asked for. A final `&` makes the list a ceiling; `^` makes it the only one.", true},
      {"USERCFG GROUPCFG ACCOUNTCFG CLASSCFG SYSCFG", "QDEF", applied, read_default_qos,
       "The QOS of a job that asks for none.", true},
  };
}

// A site's live configuration may carry such lines, and no fault in them must keep its daemon from starting.
template <auto Read>
void leniently(Config& config, Value& value) {
  try {
    Read(config.simulation, value);
  } catch (const SettingRefused& refused) {
    throw SettingRefused{Severity::warning, refused.what()};
  }
}

void read_arrivals(SimulationConfig& simulation, Value& value) {
  using enum Arrivals;
  simulation.arrivals = value.choice<Arrivals>(
      {{"NORMAL", as_recorded}, {"CONSTANTJOBDEPTH", by_jobs}, {"CONSTANTPSDEPTH", by_proc_seconds}});
}

std::vector<Parameter> simulation_parameters() {
  using enum Support;
  return {
      {"", "SIMWORKLOADTRACEFILE", applied,
       leniently<[](SimulationConfig& s, Value& v) { s.workload_file = v.word(); }>,
       "The log that a simulation replays, relative to the home."},
      {"", "SIMRESOURCETRACEFILE", applied,
       leniently<[](SimulationConfig& s, Value& v) { s.resource_file = v.word(); }>,
       "Its nodes: a Maui resource trace, or the output of `pbsnodes -x`."},
      {"", "SIMJOBSUBMISSIONPOLICY", applied, leniently<read_arrivals>,
       "When its jobs arrive: NORMAL as recorded, or so as to keep a CONSTANTJOBDEPTH or CONSTANTPSDEPTH."},
      {"", "SIMINITIALQUEUEDEPTH", applied,
       leniently<[](SimulationConfig& s, Value& v) { s.depth = v.integer(1, max_weight); }>,
       "That depth, in jobs or processor-seconds."},
  };
}

}  // namespace

std::span<const Parameter> applied_parameters() {
  static const auto table = [] {
    std::vector<Parameter> all;
    for (const auto& part : {daemon_parameters(), manager_parameters(), order_parameters(), node_parameters(),
                             limit_parameters(), simulation_parameters()}) {
      all.insert(all.end(), part.begin(), part.end());
    }
    return all;
  }();
  return table;
}

}  // namespace lanai
