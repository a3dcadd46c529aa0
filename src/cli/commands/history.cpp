// lanai history, report and alerts.
#include "base/error.hpp"
#include "base/local_time.hpp"
#include "base/text.hpp"
#include "cli/client.hpp"
#include "cli/commands.hpp"
#include "cli/layout.hpp"
#include "storage/history/usage.hpp"

namespace lanai::commands {
namespace {

// A day alone stands for its beginning, or with `is_end` for its end.
std::optional<Instant> parse_past_time(std::string_view text, bool is_end) {
  constexpr std::string_view units = "smhd";
  constexpr std::array<std::int64_t, 4> seconds{1, 60, 3600, 86'400};
  const auto now = wall_clock_now();
  const auto count = parse_integer(text.substr(0, text.size() - 1));
  if (const auto unit = units.find(text.back()); unit != std::string_view::npos && count && *count >= 0)
    return std::max(now - Seconds{std::min(*count, forever.count()) * seconds.at(unit)}, Instant{});
  const auto [day_text, time_text] = cut(text, "T _");
  if (const auto day = parse_iso_day(day_text)) {
    const auto time = time_text.empty() ? Seconds{is_end ? 86'400 : 0} : parse_maui_duration(time_text);
    const bool is_sound = time && (time_text.empty() || time_text.find(':') != std::string_view::npos);
    return is_sound ? std::optional{when_clocks_show(*day, *time)} : std::nullopt;
  }
  return parse_integer(text) > 24 ? parse_epoch(text) : parse_date(text, now);
}

std::string epoch_of(std::string_view text, bool is_end) {
  if (text.empty()) return "";
  const auto time = parse_past_time(text, is_end);
  if (!time)
    throw Error{"'{}' is not a time; write 2026-12-24, '2026-12-24 18:30', 18:30, or 90m or 7d for so long ago", text};
  return std::to_string(to_epoch(*time));
}

// 7d is that day. Anything else is the daemon's to judge.
std::string day_in(const std::string& text) {
  const auto time = text.ends_with('d') ? parse_past_time(text, false) : std::nullopt;
  return time ? format_day(*time) : text;
}

void print_events(const EventListing& listing, std::int64_t /*now*/) {
  if (listing.has_earlier) fmt::print(stderr, "WARNING:  there are earlier events; -n lists more\n");
  Table table{{-19, -11, -8, -8, -9}};
  if (!listing.events.empty()) table.row(words_of("TIME TYPE ABOUT USER EVENT"));
  for (const auto& [at, type, kind, about, user, text] : listing.events)
    table.row({stamp(at), type, about.empty() ? "-" : about, user.empty() ? "-" : user, kind, text});
  listing.events.empty() ? fmt::print("no events match\n") : table.print();
}

std::vector<std::string> usage_cells(const UsageRow& row, const UsageRow& total) {
  std::vector<std::string> cells;
  cells.reserve(row.by.size());
  for (const auto& [key, name] : row.by) {
    const auto* in_total = cells.empty() ? "TOTAL" : "-";
    cells.emplace_back(&row != &total ? or_none(name) : in_total);
  }
  cells.insert(cells.end(),
               {std::to_string(row.jobs), std::to_string(row.failed), decimals(hours(row.proc_seconds)),
                decimals(percent(row.proc_seconds, total.proc_seconds), 1), decimals(hours(row.cpu_seconds)),
                duration(static_cast<std::int64_t>(ratio(row.wait_seconds, row.jobs)))});
  return cells;
}

void print_usage(const UsageReport& report, std::int64_t /*now*/) {
  std::vector<int> widths(report.total.by.size(), -10);
  widths.insert(widths.end(), {8, 7, 12, 7, 12, 11});
  std::string heading;
  for (const auto& [key, name] : report.total.by) heading += upper(key) + " ";
  Table table{widths};
  table.line(fmt::format("Usage from {} to {}, by the runs that have ended\n", report.from, report.to));
  table.row(words_of(heading + "JOBS FAILED PROCHOURS SHARE% CPUHOURS MEANWAIT"));
  for (const auto& row : report.rows) table.row(usage_cells(row, report.total));
  table.line();
  table.row(usage_cells(report.total, report.total));
  table.print();
}

void print_episodes(const AlertListing& listing, std::int64_t /*now*/) {
  Table table{{-19, -19, -10, -10}};
  table.row(words_of("SINCE CLEARED ALERT ABOUT"));
  for (const auto& each : listing.episodes)
    table.row({stamp(each.since), each.cleared ? stamp(*each.cleared) : "-", each.alert, each.about, each.detail});
  listing.episodes.empty() ? fmt::print("no alerts\n") : table.print();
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
  arguments.option("-j,--job", job, "Only this job's");
  arguments.option("-u,--user", user, "Only those of this user's jobs and commands");
  arguments.option("--node", node, "Only this node's, with those of the jobs and reservations on it");
  arguments.option("-t,--type", type, "Only job, node, reservation, admin or alert");
  arguments.option("--from", from, "2026-12-24, '2026-12-24 18:30', 18:30, or 90m or 7d for so long ago");
  arguments.option("--to", to, "Likewise; a day is included");
  arguments.option("-n", count, "How many of the latest; by default 100");
  arguments.about("Users see the events of their own jobs, and administrators all. They are kept for JOBRETENTION.",
                  {"lanai history -j 38", "lanai history --node node07 --from 7d",
                   "lanai history -t admin --from 2026-12-01 --to 2026-12-24 -n 1000"});
  Client client{arguments};
  auto target = Target{"/v1/history"}.with("job", job).with("user", user).with("node", node).with("type", type);
  target.with("from", epoch_of(from, false)).with("to", epoch_of(to, true)).with("count", count);
  if (!count.empty()) count_in(count, "events");
  return client.show(client.ask<EventListing>(target), print_events);
}

int report(Arguments& arguments) {
  std::string by;
  std::string from;
  std::string to;
  std::string user;
  std::string level;
  bool charges_suspended = false;
  bool levelled = false;
  bool csv = false;
  arguments.option("--by", by,
                   "Any of user, group, account, class, qos, project, day and month, with commas; by default user");
  arguments.option("--from", from, "The first day, as 2026-12-01 or 7d; by default 30 days are summed");
  arguments.option("--to", to, "The last day; by default today");
  arguments.option("-u,--user", user, "Only this user's jobs");
  arguments.option("--project-level", level, "Cut projects' names to so many parts: physics.lhc.atlas is physics at 1");
  arguments.flag("--charge-suspended", charges_suspended, "Also count the time for which jobs were suspended");
  arguments.flag("--level-by-speed", levelled, "Multiply usage by the speed of the nodes, as in NODECFG SPEED");
  arguments.flag("--csv", csv, "Print CSV");
  arguments.about(
      "A run counts once it has ended, on the days on which it ran, even if it was requeued. A job without a project "
      "has its account as one. Users see their own usage, and administrators all.",
      {"lanai report", "lanai report --by month,group --from 2026-01-01 --csv",
       "lanai report --by project --project-level 2"});
  Client client{arguments};
  if (csv && client.wants_json()) throw Error{"give one of --csv and --json"};
  auto target = Target{"/v1/usage"}.with("by", by).with("from", day_in(from)).with("to", day_in(to)).with("user", user);
  target.with("project_level", level).with_flag("charge_suspended", charges_suspended).with_flag("levelled", levelled);
  const auto print_csv = [](const UsageReport& usage, std::int64_t /*now*/) {
    fmt::print("{}", history::usage_as_csv(usage));
  };
  return client.show(client.ask<UsageReport>(target), csv ? +print_csv : print_usage);
}

int alerts(Arguments& arguments) {
  std::string count;
  arguments.option("-n", count, "How many; by default 100");
  arguments.about("Those that have not cleared come first. ALERTCFG in maui.cfg says what raises one.",
                  {"lanai alerts"});
  Client client{arguments};
  return client.show(client.ask<AlertListing>(Target{"/v1/alerts"}.with("count", count)), print_episodes);
}

}  // namespace lanai::commands
