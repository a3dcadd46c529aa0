#include <cmath>

#include "base/error.hpp"
#include "base/text.hpp"
#include "cli/client.hpp"
#include "cli/commands.hpp"
#include "cli/commands/period.hpp"
#include "cli/layout.hpp"
#include "config/loader.hpp"
#include "protocol/advice_report.hpp"

namespace lanai::commands {
namespace {

constexpr std::size_t max_rows_shown = 15;

std::string format_shift(double seconds) {
  const auto whole = std::llround(seconds);
  return (whole > 0 ? "+" : "") + duration(whole);
}

std::string format_start(std::optional<std::int64_t> start, const WhatIfReport& report) {
  if (start) return iso_time(*start);
  return report.is_whole ? "never" : "beyond";
}

std::string format_worst_shift(const MovedUser& user) {
  if (user.never > 0) return "never";
  return user.worst_shift > 0 ? format_shift(static_cast<double>(user.worst_shift)) : "-";
}

// Adds a row for each item. A list longer than max_rows_shown loses its middle, unless `shows_all`.
void add_rows(TextTable& table, const auto& items, bool shows_all, const auto& cells) {
  const auto left_out = shows_all ? 0 : items.size() - std::min(items.size(), max_rows_shown);
  const auto gap = max_rows_shown * 2 / 3;
  for (std::size_t place = 0; place < items.size(); ++place) {
    if (left_out > 0 && place == gap) table.line(fmt::format("... {} more; -a lists them", left_out));
    if (place < gap || place >= gap + left_out) table.row(cells(items[place]));
  }
}

void print_moves(const WhatIfReport& report, bool shows_all) {
  TextTable users{{-10, 6, 7, 6, 12, 12}};
  users.line();
  users.row(words_of("USER JOBS SOONER LATER MEAN WORST"));
  add_rows(users, report.users, shows_all, [](const MovedUser& each) -> std::vector<std::string> {
    return {each.user,
            std::to_string(each.jobs),
            std::to_string(each.sooner),
            std::to_string(each.later),
            each.never < each.jobs ? format_shift(each.mean_shift) : "-",
            format_worst_shift(each)};
  });
  users.print();
  TextTable jobs{{-10, -10, 6, -19, -19, 12}};
  jobs.line();
  jobs.row(words_of("JOB USER PROCS START NEWSTART SHIFT"));
  add_rows(jobs, report.jobs, shows_all, [&](const MovedJob& each) -> std::vector<std::string> {
    return {std::string{short_id(each.id)},
            each.user,
            std::to_string(each.procs),
            format_start(each.start, report),
            format_start(each.new_start, report),
            each.start && each.new_start ? format_shift(static_cast<double>(each.shift)) : "-"};
  });
  jobs.print();
}

struct WhatIfLayout {
  bool by_expectation = false;
  bool shows_all = false;
};

void print_text(const Answer<WhatIfReport>& answer, WhatIfLayout layout) {
  const auto& report = answer.report;
  const auto& all = report.all;
  fmt::print("If each job runs for its {}, and no new one arrives:\n",
             layout.by_expectation ? "expected time" : "walltime");
  if (report.jobs.empty()) {
    fmt::print("Of {}, none would start at another time.\n", counted(all.jobs, "waiting job"));
  } else if (all.never > 0) {
    fmt::print("Of {}, {} would never start, {} would start sooner and {} later.\n", counted(all.jobs, "waiting job"),
               all.never, all.sooner, all.later - all.never);
  } else {
    fmt::print("Of {}, {} would start sooner and {} later. The mean shift is {}.\n", counted(all.jobs, "waiting job"),
               all.sooner, all.later, format_shift(all.mean_shift));
  }
  if (!report.is_whole)
    fmt::print("There was time to follow the queue only until {}; no shift is counted beyond that.\n",
               date(report.horizon));
  if (!report.jobs.empty()) print_moves(report, layout.shows_all);
  if (report.interrupted.empty()) return;
  TextTable table{{-10, -10, -19, -12, -19}};
  table.line(fmt::format("\n{} would be interrupted:", counted(std::ssize(report.interrupted), "job")));
  table.row(words_of("JOB USER AT FATE RESTART"));
  add_rows(table, report.interrupted, layout.shows_all, [&](const InterruptedJob& each) -> std::vector<std::string> {
    return {std::string{short_id(each.id)}, each.user, iso_time(each.at), each.fate,
            each.fate == "cancelled" ? "-" : format_start(each.restart, report)};
  });
  table.print();
}

// The command reads the proposed maui.cfg, so that the caller's file permissions apply. Secret settings are not sent.
std::vector<ProposedSetting> settings_in(const Path& file) {
  const auto [config, diagnostics] = load_config(file);
  print_warnings_or_throw(diagnostics, file);
  std::vector<ProposedSetting> settings;
  for (const auto& each : config.written) {
    if (!each.is_secret())
      settings.push_back(
          {each.name, each.index, each.attribute, each.qualifier, each.value, each.label, each.misspelling});
  }
  return settings;
}

}  // namespace

int whatif(Arguments& arguments) {
  WhatIfRequest request;
  std::string config;
  std::string start;
  std::string end;
  std::string length;
  bool shows_all = false;
  arguments.option("--config", config, "A maui.cfg to use in place of the present one");
  arguments.option("--set", request.lines, "A line of maui.cfg to change, in quotes; the option may be repeated");
  arguments.option("--down", request.down,
                   "Node expressions: these nodes fail without warning, and their jobs are requeued");
  arguments.option("--maintenance", request.maintenance,
                   "Node expressions, or ALL: these nodes are reserved now, as by setres");
  arguments.option("-s", start,
                   "When the outage or maintenance starts: 14:30, 14:30_06/20 or +1:00:00; by default now");
  arguments.option("-e", end, "When the outage or maintenance ends; by default never");
  arguments.option("-d", length, "The duration, in place of -e: [[DD:]HH:MM:]SS");
  arguments.flag("--expected", request.by_expectation,
                 "Let jobs run for their predicted run times, not their walltimes");
  arguments.flag("-a", shows_all, "List every job and user whose start moves");
  arguments.about(
      "The daemon simulates the present queue twice, with the change and without it, and changes nothing real. It "
      "stops after 15 seconds, and says so if that was not enough for the whole queue.",
      {"lanai whatif --config new.cfg", "lanai whatif --set 'BACKFILLPOLICY ADAPTIVE' --expected",
       "lanai whatif --down 'node0[1-4]' -d 8:00:00", "lanai whatif --maintenance ALL -s +24:00:00 -d 4:00:00"});
  Client client{arguments};
  request.replaces_config = !config.empty();
  if (!config.empty()) request.settings = settings_in(config);
  std::tie(request.start, request.end) = read_period(start, end, length);
  client.disable_timeout();
  emit(client.ask<WhatIfReport>("/v1/whatif", to_json(request)), client.format(),
       WhatIfLayout{request.by_expectation, shows_all});
  return 0;
}

}  // namespace lanai::commands
