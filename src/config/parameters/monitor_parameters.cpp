// The history and its archive, the load on the scheduler, and the web pages.
#include "base/os/socket.hpp"
#include "base/text.hpp"
#include "config/parameters/readers.hpp"

namespace lanai {
namespace {

// A slip of the unit must not throw years away.
Seconds retention(Value& value) { return value.duration(std::chrono::days{1}); }

void read_listen(Config& config, Value& value) {
  const auto text = value.word();
  const auto colon = std::min(text.rfind(':'), text.size());
  auto address = text.substr(0, colon);
  if (address.starts_with('[') && address.ends_with(']')) address = address.substr(1, address.size() - 2);
  if (address == "localhost") address = "127.0.0.1";
  const auto port = parse_integer(text.substr(std::min(colon + 1, text.size()))).value_or(0);
  if (port < 1 || port > UINT16_MAX || !is_numeric_address(address)) {
    value.refuse(Severity::error,
                 fmt::format("'{}' is not address:port; write 127.0.0.1:9640, or 0.0.0.0:9640 for all hosts", text));
  }
  config.monitor.web.address = address;
  config.monitor.web.port = static_cast<std::uint16_t>(port);
}

ArchiveConfig& archive(Config& config, const Value& value) {
  auto& target = config.monitor.archive;
  const auto name = value.setting().index.empty() ? "DEFAULT" : value.setting().index;
  if (!target.is_on()) target.name = value.sourced(name);
  if (name != target.name.value) value.refuse(Severity::warning, "not applied: only the first archive is used");
  return target;
}

// It becomes part of a statement.
std::string sql_name(Value& value) {
  auto name = value.word();
  const auto is_plain = [](unsigned char each) { return std::isalnum(each) != 0 || each == '_'; };
  if (!std::ranges::all_of(name, is_plain)) value.refuse(Severity::error, "it may have only letters, digits and _");
  return name;
}

}  // namespace

std::vector<Parameter> monitor_parameters() {
  using enum Support;
  return {
      {"", "SAMPLERETENTION", applied, [](Config& c, Value& v) { c.monitor.history.keep_samples = retention(v); },
       "How long samples are kept; by default 14 days, and at least one."},
      {"", "JOBRETENTION", applied, [](Config& c, Value& v) { c.monitor.history.keep_jobs = retention(v); },
       "The same for the records of jobs, and all events; by default 400 days."},
      {"", "SUMMARYRETENTION", applied, [](Config& c, Value& v) { c.monitor.history.keep_summaries = retention(v); },
       "The same for the daily sums of `lanai report`; by default 3650 days."},
      {"", "QUEUESAMPLEINTERVAL", applied, [](Config& c, Value& v) { c.monitor.history.queue_interval = v.duration(); },
       "Between samples of the cluster, its classes and the scheduler; by default a minute, and 0 takes none."},
      {"", "NODESAMPLEINTERVAL", applied, [](Config& c, Value& v) { c.monitor.history.node_interval = v.duration(); },
       "The same for each node; by default 15 minutes."},
      {"", "JOBSAMPLEINTERVAL", applied, [](Config& c, Value& v) { c.monitor.history.job_interval = v.duration(); },
       "The same for each running job; by default 5 minutes."},
      {"ARCHIVECFG", "HOST", applied, [](Config& c, Value& v) { archive(c, v).host = v.word(); },
       "The MariaDB or MySQL server that gets each run that has ended; by default this host."},
      {"ARCHIVECFG", "PORT", applied, [](Config& c, Value& v) { archive(c, v).port = v.port(); }, "By default 3306."},
      {"ARCHIVECFG", "SOCKET", applied, [](Config& c, Value& v) { archive(c, v).socket = v.word(); },
       "Its Unix socket, in place of those two."},
      {"ARCHIVECFG", "USER", applied, [](Config& c, Value& v) { archive(c, v).user = v.word(); },
       "By default `lanai`. The password is `CLIENTCFG[DB:name] CSKEY`."},
      {"ARCHIVECFG", "DATABASE", applied, [](Config& c, Value& v) { archive(c, v).database = sql_name(v); },
       "It must exist; by default `lanai`."},
      {"ARCHIVECFG", "TABLE", applied, [](Config& c, Value& v) { archive(c, v).table = sql_name(v); },
       "It is made if need be; by default `lanai_jobs`."},
      {"ARCHIVECFG", "TIMEOUT", applied, [](Config& c, Value& v) { archive(c, v).timeout = v.duration(Seconds{1}); },
       "The deadline of each request; by default 10 s."},
      {"", "PERFMONPERIOD", applied, [](Config& c, Value& v) { c.monitor.perfmon_period = v.duration(); },
       "Has `lanai perfmon` run from the daemon's start, with this period."},
      {"", "MAXCONCURRENTQUERY", applied, [](Config& c, Value& v) { c.monitor.most_queries = v.integer(0, max_count); },
       "Queries in hand at once, beyond which all but administrators are told to come again; 0, the default, is no "
       "bound."},
      {"", "HTTPLISTEN", applied, read_listen,
       "`address:port` for the dashboard and `/metrics`, which ask for no password. Unset, they are off."},
      {"", "JOBMETRICS", applied, [](Config& c, Value& v) { c.monitor.web.job_metrics = v.boolean(); },
       "Adds each running job's CPU time, memory and swap to `/metrics`."},
      {"", "NODEMETRICS", applied, [](Config& c, Value& v) { c.monitor.web.node_metrics = v.boolean(); },
       "Adds each node's load, memory, swap and disk to `/metrics`, even where the dashboard is closed."},
      {"", "DASHBOARDOPEN", applied, [](Config& c, Value& v) { c.monitor.web.is_open = v.boolean(); },
       "Lets the dashboard show all that ADMIN3 may see."},
      {"", "DASHBOARDMINREFRESH", applied,
       [](Config& c, Value& v) { c.monitor.web.least_refresh = v.duration(Seconds{1}); },
       "The least interval at which a page refreshes itself; by default 10 s."},
      {"", "DASHBOARDMAXZOOM", applied,
       [](Config& c, Value& v) { c.monitor.web.widest_zoom = v.duration(std::chrono::minutes{10}); },
       "The longest time that one graph spans; by default 14 days."},
      {"", "DASHBOARDMAXROWS", applied, [](Config& c, Value& v) { c.monitor.web.most_rows = v.integer(1, max_count); },
       "The most rows in an export; by default 100,000."},
      {"", "DASHBOARDHOSTTRIM", applied, [](Config& c, Value& v) { c.monitor.web.host_trims = v.words(); },
       "Beginnings and endings to leave off the nodes' names on a page."},
  };
}

}  // namespace lanai
