// The parameters for monitoring: the history database, the archive of ended jobs, the load of queries, and the
// dashboard.
#include "base/os/socket.hpp"
#include "base/text.hpp"
#include "config/parameters/readers.hpp"

namespace lanai {
namespace {

// The minimum is a day, so that a number meant as days, but read as seconds, cannot delete years of history.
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

// Refuses a setting that names a second archive.
ArchiveConfig& archive(Config& config, const Value& value) {
  auto& target = config.monitor.archive;
  const auto name = value.setting().index.empty() ? "DEFAULT" : value.setting().index;
  if (!target.is_on()) target.name = value.sourced(name);
  if (name != target.name.value) value.refuse(Severity::warning, "not applied: only the first archive is used");
  return target;
}

// A name that is pasted into SQL statements, and so must need no quoting.
std::string sql_name(Value& value) {
  auto name = value.word();
  const auto is_plain = [](unsigned char each) { return std::isalnum(each) != 0 || each == '_'; };
  if (!std::ranges::all_of(name, is_plain)) value.refuse(Severity::error, "it may have only letters, digits and _");
  return name;
}

}  // namespace

std::vector<Parameter> history_parameters() {
  using enum Trait;
  const auto archivecfg = [](std::string_view name, Reader read, std::string_view text) {
    return attribute_row("ARCHIVECFG", name, read, text).with({file_only, confidential});
  };
  return all_with(
      lanai_only,
      {
          plain_row(
              "SAMPLERETENTION", [](Config& c, Value& v) { c.monitor.history.keep_samples = retention(v); },
              "How long the history keeps samples of the cluster, nodes and jobs; at least a day.")
              .shown([](const Config& c) { return c.monitor.history.keep_samples; }),
          plain_row(
              "JOBRETENTION", [](Config& c, Value& v) { c.monitor.history.keep_jobs = retention(v); },
              "How long the history keeps the records of jobs, and all events; at least a day.")
              .shown([](const Config& c) { return c.monitor.history.keep_jobs; }),
          plain_row(
              "SUMMARYRETENTION", [](Config& c, Value& v) { c.monitor.history.keep_summaries = retention(v); },
              "How long the history keeps the daily totals that `lanai report` uses; at least a day.")
              .shown([](const Config& c) { return c.monitor.history.keep_summaries; }),
          plain_row(
              "QUEUESAMPLEINTERVAL", [](Config& c, Value& v) { c.monitor.history.queue_interval = v.duration(); },
              "The time between samples of the cluster, its classes and the scheduler; 0 takes none.")
              .shown([](const Config& c) { return c.monitor.history.queue_interval; }),
          plain_row(
              "NODESAMPLEINTERVAL", [](Config& c, Value& v) { c.monitor.history.node_interval = v.duration(); },
              "The time between samples of each node; 0 takes none.")
              .shown([](const Config& c) { return c.monitor.history.node_interval; }),
          plain_row(
              "JOBSAMPLEINTERVAL", [](Config& c, Value& v) { c.monitor.history.job_interval = v.duration(); },
              "The time between samples of each running job; 0 takes none.")
              .shown([](const Config& c) { return c.monitor.history.job_interval; }),
          archivecfg(
              "HOST", [](Config& c, Value& v) { archive(c, v).host = v.word(); },
              "The host of the archive: a MariaDB or MySQL server that is sent a row for each run that ends. "
              "By default this host."),
          archivecfg(
              "PORT", [](Config& c, Value& v) { archive(c, v).port = v.port(); },
              "The archive's port; by default 3306."),
          archivecfg(
              "SOCKET", [](Config& c, Value& v) { archive(c, v).socket = v.word(); },
              "The archive's Unix socket, used instead of HOST and PORT."),
          archivecfg(
              "USER", [](Config& c, Value& v) { archive(c, v).user = v.word(); },
              "The user for the archive; by default `lanai`. The password is set by `CLIENTCFG[DB:name] CSKEY`."),
          archivecfg(
              "DATABASE", [](Config& c, Value& v) { archive(c, v).database = sql_name(v); },
              "The archive's database, which must exist; by default `lanai`."),
          archivecfg(
              "TABLE", [](Config& c, Value& v) { archive(c, v).table = sql_name(v); },
              "The archive's table, which is created if need be; by default `lanai_jobs`."),
          archivecfg(
              "TIMEOUT", [](Config& c, Value& v) { archive(c, v).timeout = v.duration(Seconds{1}); },
              "How long to wait for each answer from the archive; by default 10 s."),
      });
}

std::vector<Parameter> monitor_parameters() {
  using enum Trait;
  return all_with(
      lanai_only,
      {
          plain_row(
              "PERFMONPERIOD", [](Config& c, Value& v) { c.monitor.perfmon_period = v.duration(); },
              "Starts `lanai perfmon` with the daemon, with this sampling period; 0 leaves it off.")
              .shown([](const Config& c) { return c.monitor.perfmon_period; }),
          plain_row(
              "MAXCONCURRENTQUERY",
              [](Config& c, Value& v) { c.monitor.max_concurrent_queries = v.integer(0, max_count); },
              "How many queries may be in progress at once before callers other than administrators are told "
              "to try again; 0 for no limit.")
              .shown([](const Config& c) { return c.monitor.max_concurrent_queries; }),
          plain_row("HTTPLISTEN", read_listen,
                    "The `address:port` of the dashboard and `/metrics`, which ask for no password. If it is not "
                    "set, they are off.")
              .with({file_only}),
          plain_row(
              "JOBMETRICS", [](Config& c, Value& v) { c.monitor.web.job_metrics = v.boolean(); },
              "TRUE adds each running job's CPU time, memory and swap to `/metrics`.")
              .shown([](const Config& c) { return c.monitor.web.job_metrics; }),
          plain_row(
              "NODEMETRICS", [](Config& c, Value& v) { c.monitor.web.node_metrics = v.boolean(); },
              "TRUE adds each node's load, memory, swap and disk to `/metrics`, even without DASHBOARDOPEN.")
              .shown([](const Config& c) { return c.monitor.web.node_metrics; }),
          plain_row(
              "DASHBOARDOPEN", [](Config& c, Value& v) { c.monitor.web.is_open = v.boolean(); },
              "TRUE lets the dashboard show everyone all that an ADMIN3 user may see.")
              .shown([](const Config& c) { return c.monitor.web.is_open; }),
          plain_row(
              "DASHBOARDMINREFRESH", [](Config& c, Value& v) { c.monitor.web.min_refresh = v.duration(Seconds{1}); },
              "The shortest interval at which a page of the dashboard reloads itself.")
              .shown([](const Config& c) { return c.monitor.web.min_refresh; }),
          plain_row(
              "DASHBOARDMAXZOOM",
              [](Config& c, Value& v) { c.monitor.web.max_zoom = v.duration(std::chrono::minutes{10}); },
              "The longest time that one graph of the dashboard may span.")
              .shown([](const Config& c) { return c.monitor.web.max_zoom; }),
          plain_row(
              "DASHBOARDMAXROWS", [](Config& c, Value& v) { c.monitor.web.max_rows = v.integer(1, max_count); },
              "The most rows in one export from the dashboard.")
              .shown([](const Config& c) { return c.monitor.web.max_rows; }),
          plain_row(
              "DASHBOARDHOSTTRIM", [](Config& c, Value& v) { c.monitor.web.host_trims = v.words(); },
              "Prefixes and suffixes that the dashboard removes from nodes' names."),
      });
}

}  // namespace lanai
