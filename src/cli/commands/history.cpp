#include <cstdio>

#include "base/error.hpp"
#include "cli/client.hpp"
#include "cli/commands.hpp"
#include "cli/commands/past_time.hpp"
#include "cli/layout.hpp"
#include "protocol/history_report.hpp"

namespace lanai::commands {
namespace {

std::string epoch_of(std::string_view text, bool is_end) {
  if (text.empty()) return "";
  const auto time = parse_past_time(text, is_end);
  if (!time)
    throw Error{"'{}' is not a time; write 2026-12-24, '2026-12-24 18:30', 18:30, or 90m or 7d for so long ago", text};
  return std::to_string(to_epoch(*time));
}

struct EventsLayout {};

void print_text(const Answer<EventListing>& answer, EventsLayout /*layout*/) {
  const auto& listing = answer.report;
  if (listing.has_earlier) fmt::print(stderr, "WARNING:  there are earlier events; -n lists more\n");
  TextTable table{{-19, -11, -8, -8, -9}};
  if (!listing.events.empty()) table.row(words_of("TIME TYPE ABOUT USER EVENT"));
  for (const auto& [at, type, kind, about, user, text] : listing.events)
    table.row({iso_time(at), type, about.empty() ? "-" : about, user.empty() ? "-" : user, kind, text});
  listing.events.empty() ? fmt::print("no events match\n") : table.print();
}

}  // namespace

int history(Arguments& arguments) {
  std::string job;
  std::string user;
  std::string node;
  std::string type;
  std::string from;
  std::string to;
  std::string count;
  arguments.option("-j,--job", job, "List only this job's events");
  arguments.option("-u,--user", user, "List only the events of this user's jobs and commands");
  arguments.option("--node", node, "List only the events of this node, and of the jobs and reservations on it");
  arguments.option("-t,--type", type, "List only events of this type: job, node, reservation, admin or alert");
  arguments.option("--from", from,
                   "The earliest time: 2026-12-24, '2026-12-24 18:30', 18:30, or an age such as 90m or 7d");
  arguments.option("--to", to, "The latest time, written like --from; a date includes that whole day");
  arguments.option("-n", count, "How many of the latest events to list; by default 100");
  arguments.about(
      "Users see the events of their own jobs, and administrators see all events. JOBRETENTION says how long events "
      "are kept.",
      {"lanai history -j 38", "lanai history --node node07 --from 7d",
       "lanai history -t admin --from 2026-12-01 --to 2026-12-24 -n 1000"});
  Client client{arguments};
  auto path = ApiPath{"/v1/history"}.with("job", job).with("user", user).with("node", node).with("type", type);
  path.with("from", epoch_of(from, false)).with("to", epoch_of(to, true)).with("count", count);
  if (!count.empty()) parse_count(count, "events");
  emit(client.ask<EventListing>(path), client.format(), EventsLayout{});
  return 0;
}

}  // namespace lanai::commands
