// lanai perfmon and querylog.
#include "base/error.hpp"
#include "base/os/file.hpp"
#include "base/text.hpp"
#include "cli/client.hpp"
#include "cli/commands.hpp"
#include "cli/layout.hpp"
#include "protocol/control_report.hpp"
#include "protocol/history_report.hpp"

namespace lanai::commands {
namespace {

void print_perfmon(const PerfmonReport& report, std::int64_t /*now*/) {
  if (report.rows.empty()) throw Error{"perfmon has not run; 'lanai perfmon start' starts it"};
  Table table{{-16, 10, 10, 10, 10, 12}};
  table.line(fmt::format("perfmon {} since {}: {} of {} s", report.running ? "is running" : "is stopped; it ran",
                         date(report.since), counted(report.periods, "whole period"), report.period));
  for (const bool in_seconds : {false, true}) {
    table.line();
    table.row(words_of(std::string{in_seconds ? "MILLISECONDS" : "PER_PERIOD"} + " LAST MAX MIN MEAN TOTAL"));
    const auto cell = [&](double value) { return in_seconds ? decimals(1000 * value) : decimals(value, 0); };
    for (const auto& row : report.rows) {
      if (row.in_seconds != in_seconds) continue;
      table.row({row.name, cell(row.last), cell(row.max), cell(row.min),
                 in_seconds ? cell(row.mean) : decimals(row.mean, 1), cell(row.total)});
    }
  }
  table.print();
}

void print_ranking(const QueryRanking& ranking, std::int64_t /*now*/) {
  Table table{{9, 8, 12, 9, -8, -10, -10}};
  table.line(
      fmt::format("{} in {}{}{}\n", counted(ranking.requests, "request"), printable(ranking.file),
                  ranking.requests > 0 ? fmt::format(", from {} to {}", date(ranking.first), date(ranking.last)) : "",
                  ranking.running ? "; it is running" : ""));
  table.row(words_of("REQUESTS REFUSED BYTES SECONDS USER HOST COMMAND SCRIPT"));
  for (const auto& rank : ranking.ranks) {
    table.row({std::to_string(rank.requests), std::to_string(rank.refused), std::to_string(rank.bytes),
               decimals(rank.seconds), printable(or_none(rank.user)), printable(rank.host), printable(rank.command),
               printable(rank.script)});
  }
  table.line("\nWhere a line sums several callers, it names the one that made the most requests.");
  table.print();
}

void require_unused(std::string_view value, std::string_view what, std::string_view action) {
  if (!value.empty()) throw Error{"{} takes no {}", action, what};
}

}  // namespace

int perfmon(Arguments& arguments) {
  std::string action;
  std::string period;
  arguments.option("ACTION", action, "start, view or stop", Arguments::Need::required);
  arguments.option("PERIOD", period, "For start, in seconds; by default PERFMONPERIOD, or 60");
  arguments.about(
      "A count's last, maximum, minimum and mean are over the whole periods, and its total includes the present one. A "
      "time's are over each pass, each call to a resource manager and each response. Starting again begins afresh.",
      {"lanai perfmon start 10", "lanai perfmon view"});
  Client client{arguments};
  if (action != "start") require_unused(period, "period", action);
  if (action == "view") return client.show(client.ask<PerfmonReport>("/v1/perfmon"), print_perfmon);
  if (action != "start" && action != "stop")
    throw Error{"'{}' is not an action; they are start, view and stop", action};
  SwitchRequest request{action};
  if (!period.empty()) request.seconds = count_in(period, "seconds");
  return client.show(client.ask<PerfmonReport>("/v1/perfmon", to_json(request)), [](const PerfmonReport& report, auto) {
    fmt::print("perfmon is {}\n",
               report.running ? fmt::format("started, with a period of {} s", report.period) : "stopped");
  });
}

int querylog(Arguments& arguments) {
  std::string action;
  std::string file;
  std::string minutes;
  std::string by;
  std::string count;
  arguments.option("ACTION", action, "start, stop or top", Arguments::Need::required);
  arguments.option(
      "-f", file,
      "For start and top: a name in LOGDIR, or from root a path that the daemon can write; by default queries.log");
  arguments.option("-d", minutes, "For start: stop after so many minutes");
  arguments.option("--by", by, "For top: user, host, command, script or size; by default user");
  arguments.option("-n", count, "For top: how many lines; by default 10");
  arguments.about(
      "The log has a line of JSON for each request: its time, user, host, command, options, bytes, and the script that "
      "ran the command. Each line of top sums one user's requests, or the like, and names the caller that made most of "
      "them.",
      {"lanai querylog start -d 10", "lanai querylog top --by user", "lanai querylog top --by size -f queries.log"});
  Client client{arguments};
  if (Path{file}.has_parent_path()) file = std::filesystem::absolute(file).lexically_normal().string();
  if (action != "start") require_unused(minutes, "-d", action);
  if (action == "top") {
    return client.show(
        client.ask<QueryRanking>(Target{"/v1/querylog"}.with("by", by).with("file", file).with("count", count)),
        print_ranking);
  }
  if (action != "start" && action != "stop") throw Error{"'{}' is not an action; they are start, stop and top", action};
  require_unused(by + count, "--by or -n", action);
  if (action == "stop") require_unused(file, "-f", action);
  SwitchRequest request{.action = action, .file = file};
  if (!minutes.empty()) request.seconds = 60 * std::min(count_in(minutes, "minutes"), forever.count());
  return client.show(client.ask<ControlResult>("/v1/querylog", to_json(request)),
                     [](const ControlResult& done, auto) { fmt::print("{}\n", done.result); });
}

}  // namespace lanai::commands
