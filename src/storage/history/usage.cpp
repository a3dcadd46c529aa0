#include "storage/history/usage.hpp"

#include <array>
#include <map>

#include "base/error.hpp"
#include "base/text.hpp"

namespace lanai::history {
namespace {

// In the order in which sum_usage selects them.
constexpr std::array<std::string_view, 8> usage_keys{"user", "group",   "account", "class",
                                                     "qos",  "project", "day",     "month"};
constexpr std::array<std::string_view, 8> usage_columns{"user",
                                                        "group_name",
                                                        "account",
                                                        "class",
                                                        "qos",
                                                        "project",
                                                        "date(day * 86400, 'unixepoch')",
                                                        "strftime('%Y-%m', day * 86400, 'unixepoch')"};

std::int64_t day_number(Day day) { return day.time_since_epoch().count(); }
double as_real(Seconds time) { return static_cast<double>(time.count()); }

// physics.lhc.atlas is physics.lhc at level 2.
std::string_view cut_to_level(std::string_view project, std::int64_t level) {
  if (level == 0) return project;
  auto end = project.find_first_of("./:", 1);
  for (; level > 1 && end != std::string_view::npos; --level) end = project.find_first_of("./:", end + 1);
  return project.substr(0, end);
}

std::string usage_statement(const UsageQuery& query) {
  std::vector<std::string> columns(usage_keys.size(), "''");
  for (const auto& key : query.by) {
    const auto* const found = std::ranges::find(usage_keys, key);
    if (found == usage_keys.end())
      throw Error{"usage is not summed by '{}', but by {}", key, join_as_list({usage_keys.begin(), usage_keys.end()})};
    const auto place = static_cast<std::size_t>(found - usage_keys.begin());
    columns[place] = usage_columns.at(place);
  }
  return fmt::format(
      "SELECT {0}, sum(jobs), sum(failed), sum(running{1} + ?4 * suspended{1}), sum(cpu{1}), sum(waited) FROM days "
      "WHERE day BETWEEN ?1 AND ?2 AND ?3 IN ('', user) GROUP BY 1, 2, 3, 4, 5, 6, 7, 8",
      join(columns, ", "), query.levelled ? "_levelled" : "");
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
    : runs_{database, "runs"},
      find_{database, "SELECT * FROM runs WHERE job = ? AND started = ?"},
      remove_{database, "DELETE FROM runs WHERE number = ?"},
      sum_{database,
           "INSERT INTO days VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13, ?11 * ?14, ?12 * ?14, "
           "?13 * ?14) ON CONFLICT DO UPDATE SET jobs = jobs + ?8, failed = failed + ?9, waited = waited + ?10, "
           "running = running + ?11, suspended = suspended + ?12, cpu = cpu + ?13, "
           "running_levelled = running_levelled + ?11 * ?14, suspended_levelled = suspended_levelled + ?12 * ?14, "
           "cpu_levelled = cpu_levelled + ?13 * ?14"} {}

bool UsageWriter::add(const RunRecord& run) {
  find_.bind(run.job, run.started);
  for (const auto& [number, earlier] : read_runs(find_)) {
    if (earlier.ended >= run.ended) return false;
    add_to_days(earlier, -1);
    remove_.run(number);
  }
  runs_.add(run);
  add_to_days(run, 1);
  return true;
}

// Usage is spread evenly over the days of the run. The job counts on the last.
void UsageWriter::add_to_days(const RunRecord& run, std::int64_t sign) {
  const Window whole{run.started, run.ended};
  const auto procs = static_cast<double>(run.procs);
  const auto last = day_of(run.ended);
  for (auto day = std::max(day_of(run.started), last - std::chrono::days{3650}); day <= last; ++day) {
    const Window hours{when_clocks_show(day, {}), when_clocks_show(day + std::chrono::days{1}, {})};
    const double share = static_cast<double>(sign) *
                         (run.ended > run.started ? as_real(whole.overlap(hours)) / as_real(whole.length()) : 1);
    const std::int64_t jobs = day == last && !run.was_requeued() ? sign : 0;
    sum_.run(day_number(day), run.user, run.group, run.account, run.queue, run.qos,
             run.project.empty() ? run.account : run.project, jobs,
             run.exit_status.value_or(0) != 0 ? jobs : std::int64_t{0},
             as_real(jobs * std::max(run.started - run.submitted, Seconds{0})),
             share * procs * as_real(whole.length() - run.suspended), share * procs * as_real(run.suspended),
             share * as_real(run.cpu_time.value_or(Seconds{})), run.speed);
  }
}

UsageReport sum_usage(const sqlite::Database& database, const UsageQuery& query) {
  sqlite::Statement rows{database, usage_statement(query)};
  rows.bind(day_number(query.first), day_number(query.last), query.user, std::int64_t{query.charges_suspended ? 1 : 0});
  UsageReport report{format_iso_day(query.first), format_iso_day(query.last)};
  std::map<Named<std::string>, UsageRow> sums;
  std::array<std::string, usage_keys.size()> names;
  auto& [user, group, account, queue, qos, project, day, month] = names;
  for (UsageRow more; rows.read(user, group, account, queue, qos, project, day, month, more.jobs, more.failed,
                                more.proc_seconds, more.cpu_seconds, more.wait_seconds);) {
    project.resize(cut_to_level(project, query.project_level).size());
    Named<std::string> by;
    for (const auto& key : query.by)
      by.emplace_back(
          key, printable(names.at(static_cast<std::size_t>(std::ranges::find(usage_keys, key) - usage_keys.begin()))));
    add_row(more, sums.try_emplace(by, UsageRow{by}).first->second);
    add_row(more, report.total);
  }
  for (const auto& key : query.by) report.total.by.emplace_back(key, "");
  for (auto& [by, row] : sums) report.rows.push_back(std::move(row));
  const bool goes_by_time = !query.by.empty() && (query.by.front() == "day" || query.by.front() == "month");
  if (!goes_by_time) std::ranges::stable_sort(report.rows, std::greater{}, &UsageRow::proc_seconds);
  return report;
}

std::string usage_as_csv(const UsageReport& report) {
  std::string text;
  for (const auto& [key, name] : report.total.by) text += key + ",";
  text += "jobs,failed,proc_seconds,cpu_seconds,wait_seconds\n";
  for (const auto& row : report.rows) {
    for (const auto& [key, name] : row.by) text += csv_cell(name) + ",";
    text += fmt::format("{},{},{:.0f},{:.0f},{:.0f}\n", row.jobs, row.failed, row.proc_seconds, row.cpu_seconds,
                        row.wait_seconds);
  }
  return text;
}

}  // namespace lanai::history
