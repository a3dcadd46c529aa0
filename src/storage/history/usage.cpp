#include "storage/history/usage.hpp"

#include <array>
#include <map>

#include "base/error.hpp"
#include "base/text.hpp"

namespace lanai::history {
namespace {

// What usage can be grouped by, and the SQL that gives it.
struct UsageKey {
  std::string_view word;
  std::string_view expression;
};
constexpr auto usage_keys = std::to_array<UsageKey>({{"user", "user"},
                                                     {"group", "group_name"},
                                                     {"account", "account"},
                                                     {"class", "class"},
                                                     {"qos", "qos"},
                                                     {"project", "project"},
                                                     {"day", "date(day * 86400, 'unixepoch')"},
                                                     {"month", "strftime('%Y-%m', day * 86400, 'unixepoch')"}});

const sqlite::Table<DailyUsage> days_table{{.name = "days", .columns = {{"group", "group_name"}, {"queue", "class"}}}};
constexpr std::string_view add_to_existing_day =
    "ON CONFLICT DO UPDATE SET jobs = jobs + excluded.jobs, failed = failed + excluded.failed, "
    "waited = waited + excluded.waited, running = running + excluded.running, "
    "suspended = suspended + excluded.suspended, cpu = cpu + excluded.cpu, "
    "running_levelled = running_levelled + excluded.running_levelled, "
    "suspended_levelled = suspended_levelled + excluded.suspended_levelled, "
    "cpu_levelled = cpu_levelled + excluded.cpu_levelled";

std::int64_t day_number(Day day) { return day.time_since_epoch().count(); }
double as_real(Seconds time) { return static_cast<double>(time.count()); }

// Keeps the first `level` parts of a project's name: physics.lhc.atlas is physics.lhc at level 2. Level 0 keeps all.
std::string_view cut_to_level(std::string_view project, std::int64_t level) {
  if (level == 0) return project;
  auto end = project.find_first_of("./:", 1);
  for (; level > 1 && end != std::string_view::npos; --level) end = project.find_first_of("./:", end + 1);
  return project.substr(0, end);
}

std::string_view expression_for(const std::string& word) {
  std::vector<std::string> words;
  for (const auto& key : usage_keys) {
    if (key.word == word) return key.expression;
    words.emplace_back(key.word);
  }
  throw Error{"usage is not summed by '{}', but by {}", word, join_as_list(words)};
}

// Selects five sums, and then one column for each of the query's keys.
std::string usage_statement(const UsageQuery& query) {
  std::string keys;
  for (const auto& word : query.by) keys += fmt::format(", {}", expression_for(word));
  return fmt::format(
      "SELECT sum(jobs), sum(failed), sum(running{0} + ?4 * suspended{0}), sum(cpu{0}), sum(waited){1} FROM days "
      "WHERE day BETWEEN ?1 AND ?2 AND ?3 IN ('', user) GROUP BY ''{1}",
      query.levelled ? "_levelled" : "", keys);
}

void add_row(const UsageRow& more, UsageRow& row) {
  row.jobs += more.jobs;
  row.failed += more.failed;
  row.proc_seconds += more.proc_seconds;
  row.cpu_seconds += more.cpu_seconds;
  row.wait_seconds += more.wait_seconds;
}

}  // namespace

UsageWriter::UsageWriter(const sqlite::Database& database)
    : runs_{database, run_table("runs")},
      find_{database, run_table("runs"), "WHERE job = ? AND started = ?"},
      remove_{database, "DELETE FROM runs WHERE number = ?"},
      days_{database, days_table, add_to_existing_day} {}

bool UsageWriter::add(const RunRecord& run) {
  find_.bind(run.job, run.started);
  for (const auto& [number, earlier] : read_runs(find_)) {
    if (earlier.ended >= run.ended) return false;
    add_to_days(earlier, -1);
    remove_.run(number);
  }
  runs_.write(run, sqlite::next_number);
  add_to_days(run, 1);
  return true;
}

// Spreads the run's usage evenly over its time, and counts the job on its last day. `sign` is 1 to add, or -1 to undo.
void UsageWriter::add_to_days(const RunRecord& run, std::int64_t sign) {
  const Window whole{run.started, run.ended};
  const auto procs = static_cast<double>(run.procs);
  const auto last = day_of(run.ended);
  for (auto day = std::max(day_of(run.started), last - std::chrono::days{3650}); day <= last; ++day) {
    const Window hours{local_instant(day, {}), local_instant(day + std::chrono::days{1}, {})};
    const double share = static_cast<double>(sign) *
                         (run.ended > run.started ? as_real(whole.overlap(hours)) / as_real(whole.length()) : 1);
    const std::int64_t jobs = day == last && !run.was_requeued() ? sign : 0;
    const double running = share * procs * as_real(whole.length() - run.suspended);
    const double suspended = share * procs * as_real(run.suspended);
    const double cpu = share * as_real(run.cpu_time.value_or(Seconds{}));
    days_.write({.day = day_number(day),
                 .user = run.user,
                 .group = run.group,
                 .account = run.account,
                 .queue = run.queue,
                 .qos = run.qos,
                 .project = run.project.empty() ? run.account : run.project,
                 .jobs = jobs,
                 .failed = run.exit_status.value_or(0) != 0 ? jobs : 0,
                 .waited = as_real(jobs * std::max(run.started - run.submitted, Seconds{0})),
                 .running = running,
                 .suspended = suspended,
                 .cpu = cpu,
                 .running_levelled = running * run.speed,
                 .suspended_levelled = suspended * run.speed,
                 .cpu_levelled = cpu * run.speed});
  }
}

UsageReport sum_usage(const sqlite::Database& database, const UsageQuery& query) {
  sqlite::Statement rows{database, usage_statement(query)};
  rows.bind(day_number(query.first), day_number(query.last), query.user, std::int64_t{query.charges_suspended ? 1 : 0});
  UsageReport report{format_iso_day(query.first), format_iso_day(query.last)};
  std::map<Named<std::string>, UsageRow> sums;
  for (UsageRow more; rows.read(more.jobs, more.failed, more.proc_seconds, more.cpu_seconds, more.wait_seconds);) {
    Named<std::string> by;
    int column = 5;  // the keys follow the five sums
    for (const auto& key : query.by) {
      std::string name;
      rows.get(column++, name);
      by.emplace_back(key, printable(key == "project" ? cut_to_level(name, query.project_level) : name));
    }
    add_row(more, sums.try_emplace(by, UsageRow{by}).first->second);
    add_row(more, report.total);
  }
  for (const auto& key : query.by) report.total.by.emplace_back(key, "");
  for (auto& [by, row] : sums) report.rows.push_back(std::move(row));
  const bool goes_by_time = !query.by.empty() && (query.by.front() == "day" || query.by.front() == "month");
  if (!goes_by_time) std::ranges::stable_sort(report.rows, std::greater{}, &UsageRow::proc_seconds);
  return report;
}

}  // namespace lanai::history
