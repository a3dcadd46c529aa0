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

struct RankingLayout {};

void print_text(const Answer<QueryRanking>& answer, RankingLayout /*layout*/) {
  const auto& ranking = answer.report;
  TextTable table{{9, 8, 12, 9, -8, -10, -10}};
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

}  // namespace

int querylog(Arguments& arguments) {
  std::string action;
  std::string file;
  std::string minutes;
  std::string by;
  std::string count;
  arguments.option("ACTION", action, "start, stop or top", Arguments::Need::required);
  arguments.option("-f", file,
                   "With start or top: the log's file name in LOGDIR; by default queries.log. Root may give any path "
                   "that the daemon can write");
  arguments.option("-d", minutes, "With start: stop logging after this many minutes");
  arguments.option("--by", by, "With top: rank by user, host, command, script or size; by default user");
  arguments.option("-n", count, "With top: how many lines to print; by default 10");
  arguments.about(
      "The log has a line of JSON for each request: its time, user, host, command, options, bytes, and the script that "
      "ran the command. Each line of top sums the requests of one user (or host, command or script), and names the "
      "caller that made most of them.",
      {"lanai querylog start -d 10", "lanai querylog top --by user", "lanai querylog top --by size -f queries.log"});
  Client client{arguments};
  if (Path{file}.has_parent_path()) file = std::filesystem::absolute(file).lexically_normal().string();
  if (action != "start") require_absent(minutes, "-d", action);
  if (action == "top") {
    emit(client.ask<QueryRanking>(ApiPath{"/v1/querylog"}.with("by", by).with("file", file).with("count", count)),
         client.format(), RankingLayout{});
    return 0;
  }
  if (action != "start" && action != "stop") throw Error{"'{}' is not an action; they are start, stop and top", action};
  require_absent(by + count, "--by or -n", action);
  if (action == "stop") require_absent(file, "-f", action);
  SwitchRequest request{.action = action, .file = file};
  if (!minutes.empty()) request.seconds = 60 * std::min(parse_count(minutes, "minutes"), forever.count());
  const auto answer = client.ask<ControlResult>("/v1/querylog", to_json(request));
  emit(answer, client.format(), Message{answer.report.result + '\n'});
  return 0;
}

}  // namespace lanai::commands
