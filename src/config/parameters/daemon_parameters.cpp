// The daemon itself, and simulation.
#include "base/text.hpp"
#include "config/parameters/readers.hpp"

namespace lanai {
namespace {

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

void read_admin_hosts(Config& config, Value& value) {
  const auto hosts = split(value.setting().value, " ,");
  if (hosts.empty()) value.refuse(Severity::warning, "has no effect without a host, or ALL");
  config.admin_hosts.assign(hosts.begin(), hosts.end());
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

}  // namespace

std::vector<Parameter> daemon_parameters() {
  using enum Support;
  return {
      {"", "SERVERMODE", applied, read_mode,
       "NORMAL schedules. TEST decides and explains, but changes nothing. SIMULATION replays a log, as `lanai "
       "simulate` does."},
      {"SCHEDCFG", "MODE", applied, read_mode, "The same as SERVERMODE."},
      {"", "SERVERHOST", applied, [](Config& c, Value& v) { c.server_host = v.sourced(v.word()); },
       "The one host on which `lanaid` may run in NORMAL mode, and where commands on other hosts find it."},
      {"", "SERVERPORT", applied, [](Config& c, Value& v) { c.server_port = v.port(); },
       "The port for commands on other hosts. While it is in use, NORMAL mode does not start."},
      {"", "MUNGESOCKET", applied, [](Config& c, Value& v) { c.remote.munge_socket = v.word(); },
       "The socket of `munged`, for the daemon and the commands, where it is not the usual one."},
      {"", "ANONYMOUSQUERIES", applied,
       [](Config& c, Value& v) { c.remote.anonymous_queries = v.sourced(v.boolean()); },
       "Lets callers without a MUNGE credential run the queries that any user may.", true},
      {"", "MAXREQUESTRATE", applied, [](Config& c, Value& v) { c.request_rate = v.integer(0, max_count); },
       "Requests a second from one user, beyond which they are slowed; by default 500, and 0 is no bound."},
      {"SCHEDCFG", "SERVER", applied, read_server, "SERVERHOST and SERVERPORT, as `host:port`."},
      {"", "LOCKFILE", applied, [](Config& c, Value& v) { c.lock_file = v.word(); },
       "Maui's process-id file. NORMAL mode locks it and writes its own id there."},
      {"", "CHECKPOINTFILE", applied, [](Config& c, Value& v) { c.checkpoint_file = v.word(); },
       "Maui's saved state, which is imported and never written."},
      {"", "STATDIR", applied, [](Config& c, Value& v) { c.statistics_folder = v.word(); },
       "The folder of the daily statistics files, and of Maui's fairshare files, relative to the home."},
      {"", "CHECKPOINTEXPIRATIONTIME", applied, [](Config& c, Value& v) { c.record_lifetime = v.duration(); },
       "How long the holds and counts of a job that the server no longer lists are kept."},
      {"", "CLIENTTIMEOUT", applied, [](Config& c, Value& v) { c.client_timeout = v.duration(Seconds{1}); },
       "How long a command waits for the daemon."},
      {"", "ADMIN1 ADMIN2 ADMIN3", applied, read_admins,
       "Users, or ALL. ADMIN3 may see everything, ADMIN2 also manages jobs and reservations, and ADMIN1 the scheduler.",
       true},
      {"", "ADMINHOSTS", applied, read_admin_hosts,
       "Names, addresses or ALL. On any other host, ADMIN1 is only ADMIN2."},
      {"", "DISPLAYFLAGS", applied,
       [](Config& c, Value& v) { c.shows_nodes = v.keyword("NODECENTRIC NONE") != "NONE"; },
       "NODECENTRIC makes `showq` count nodes in place of processors."},
      {"", "USEJOBREGEX", applied, [](Config& c, Value& v) { c.unanchored_job_patterns = v.boolean(); },
       "Lets a job pattern match part of an id."},
      {"", "TOOLSDIR", applied, [](Config& c, Value& v) { c.programs.folder = v.word(); },
       "Where the next two are looked for, relative to the home."},
      {"", "NOTIFICATIONPROGRAM", applied, [](Config& c, Value& v) { c.programs.notification = v.word(); },
       "Told of deferrals, batch holds, and jobs that break a limit."},
      {"", "FEEDBACKPROGRAM", applied, [](Config& c, Value& v) { c.programs.feedback = v.word(); },
       "Run when a job ends."},
      {"", "PROGRAMTIMEOUT", applied, [](Config& c, Value& v) { c.programs.timeout = v.duration(Seconds{1}); },
       "How long either may run before it is killed; by default 30 s."},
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

}  // namespace lanai
