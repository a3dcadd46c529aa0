#include "base/error.hpp"
#include "base/text.hpp"
#include "cli/client.hpp"
#include "cli/commands.hpp"
#include "cli/layout.hpp"
#include "protocol/history_report.hpp"

namespace lanai::commands {
namespace {

struct PerfmonLayout {};

void print_text(const Answer<PerfmonReport>& answer, PerfmonLayout /*layout*/) {
  const auto& report = answer.report;
  if (report.rows.empty()) throw Error{"perfmon has not run; 'lanai perfmon start' starts it"};
  TextTable table{{-16, 10, 10, 10, 10, 12}};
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

}  // namespace

int perfmon(Arguments& arguments) {
  std::string action;
  std::string period;
  arguments.option("ACTION", action, "start, view or stop", Arguments::Need::required);
  arguments.option("PERIOD", period, "With start: the sampling period in seconds; by default PERFMONPERIOD, or 60");
  arguments.about(
      "For a counter, the last, maximum, minimum and mean are taken over the completed periods, and the total includes "
      "the current period. For a timer, they are taken over single passes, calls to a resource manager, or responses. "
      "'lanai perfmon start' discards earlier measurements.",
      {"lanai perfmon start 10", "lanai perfmon view"});
  Client client{arguments};
  if (action != "start") require_absent(period, "period", action);
  if (action == "view") {
    emit(client.ask<PerfmonReport>("/v1/perfmon"), client.format(), PerfmonLayout{});
    return 0;
  }
  if (action != "start" && action != "stop")
    throw Error{"'{}' is not an action; they are start, view and stop", action};
  SwitchRequest request{action};
  if (!period.empty()) request.seconds = parse_count(period, "seconds");
  const auto answer = client.ask<PerfmonReport>("/v1/perfmon", to_json(request));
  emit(answer, client.format(),
       Message{answer.report.running ? fmt::format("perfmon is started, with a period of {} s\n", answer.report.period)
                                     : "perfmon is stopped\n"});
  return 0;
}

}  // namespace lanai::commands
