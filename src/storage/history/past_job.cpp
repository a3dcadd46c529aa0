#include "storage/history/past_job.hpp"

#include <fmt/core.h>

#include "base/pattern.hpp"
#include "base/size.hpp"
#include "base/text.hpp"
#include "explain/wording/phrases.hpp"
#include "model/job_id.hpp"

namespace lanai::history {
namespace {

std::string use_in_words(const RunRecord& run) {
  std::vector<std::string> uses;
  const auto had = static_cast<double>(run.procs * (run.ended - run.started - run.suspended).count());
  if (run.cpu_time && had > 0) {
    uses.push_back(fmt::format("{} of CPU time ({:.0f}% of what it had)", format_duration(*run.cpu_time),
                               100 * static_cast<double>(run.cpu_time->count()) / had));
  }
  if (run.memory_used > 0) {
    uses.push_back(fmt::format("{} of memory{}", format_size(run.memory_used),
                               run.memory_asked > 0 ? " (it asked for " + format_size(run.memory_asked) + ")" : ""));
  }
  return uses.empty() ? "" : fmt::format(" It used {}.", join_as_list(uses));
}

std::string story_of(const RunRecord& run, std::int64_t starts) {
  return fmt::format("It has finished. It started at {}, {} after its submission, on {}, and ended at {}, {}.{}{}",
                     format_date(run.started), format_duration(std::max(run.started - run.submitted, Seconds{0})),
                     some_nodes(split(run.nodes)), format_date(run.ended), ending_of(run), use_in_words(run),
                     starts > 1 ? fmt::format(" It had been requeued {}.", counted(starts - 1, "time")) : "");
}

void add_runs(const sqlite::Database& database, Instant created, Instant closed, JobDetail& job) {
  sqlite::Statement rows{database, "SELECT * FROM runs WHERE job = ? AND started BETWEEN ? AND ? ORDER BY started"};
  rows.bind(job.id, created, closed);
  const auto runs = read_runs(rows);
  job.start_count = std::ssize(runs);
  if (runs.empty() || runs.back().run.was_requeued()) return;
  const auto& run = runs.back().run;
  job.start = to_epoch(run.started);
  if (run.cpu_time) job.cpu_time = run.cpu_time->count();
  job.why = story_of(run, job.start_count);
}

}  // namespace

std::string some_nodes(const std::vector<std::string_view>& nodes) {
  constexpr std::size_t most_named = 3;
  std::vector<Name> few;
  for (const auto node : std::span{nodes}.first(std::min(nodes.size(), most_named))) few.emplace_back(node);
  return nodes.empty() ? "nodes that are not known" : some_of(few, std::ssize(nodes));
}

std::string ending_of(const RunRecord& run) {
  auto text = "after " + format_duration(run.ended - run.started);
  if (run.suspended > Seconds{0}) text += fmt::format(" ({} of it suspended)", format_duration(run.suspended));
  if (const auto status = run.exit_status)
    text += fmt::format(", with exit status {}{}", *status,
                        *status > 256 ? fmt::format(" (signal {})", *status - 256) : "");
  return run.remark.empty() ? text : text + "; it was " + run.remark;
}

std::optional<JobDetail> find_past_job(const sqlite::Database& database, std::string_view id) {
  sqlite::Statement rows{database,
                         "SELECT id, created, submitted, name, user, group_name, account, class, qos, procs, walltime, "
                         "closed, remark FROM jobs WHERE short_id = ? AND +closed IS NOT NULL ORDER BY number DESC"};
  const auto number = short_job_id(id);
  rows.bind(number);
  JobDetail job{{.state = "finished", .maui_state = "Completed"}};
  Instant created;
  Instant closed;
  std::string remark;
  while (rows.read(job.id, created, job.submitted, job.name, job.user, job.group, job.account, job.queue, job.qos,
                   job.procs, job.walltime, closed, remark)) {
    if (number != id && !same_host(cut(job.id, ".").second, cut(id, ".").second)) continue;
    job.request = {{.tasks = job.procs, .each = {{"procs", 1}}}};
    job.processor_equivalents = static_cast<double>(job.procs);
    job.why = fmt::format("It is over. At {} it {}{}.", format_date(closed),
                          remark.starts_with("removed") ? "was " : "", remark);
    add_runs(database, created, closed, job);
    job.why += fmt::format(" For its events: lanai history -j {}", shell_word(number));
    for (auto* text : {&job.id, &job.name, &job.user, &job.group, &job.account, &job.queue, &job.qos, &job.why})
      *text = printable(*text);
    return job;
  }
  return std::nullopt;
}

}  // namespace lanai::history
