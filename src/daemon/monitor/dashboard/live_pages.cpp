// The cluster as a whole, the queue, one job, and the scheduler's load.
#include "base/os/host.hpp"
#include "daemon/monitor/dashboard/pages.hpp"
#include "daemon/monitor/metrics/gauges.hpp"
#include "explain/reports/estimate.hpp"
#include "explain/reports/reporter.hpp"
#include "explain/wording/phrases.hpp"
#include "protocol/json_codec.hpp"
#include "storage/history/past_job.hpp"

namespace lanai::dashboard {
namespace {

struct Site {
  std::string host;
  std::string version;
  std::int64_t now = 0;
  bool is_open = false;
  std::int64_t least_refresh = 0;
  std::int64_t widest_zoom = 0;
  std::int64_t most_rows = 0;
  std::vector<std::string> host_trims;
  std::vector<std::string> classes;
  std::int64_t alerts = 0;
  std::vector<std::string> notices;

  LANAI_FIELDS(host, version, now, is_open, least_refresh, widest_zoom, most_rows, host_trims, classes, alerts, notices)
};

struct ClassRow {
  std::string name;
  ClassFigures::Sum active;
  ClassFigures::Sum eligible;
  std::int64_t blocked = 0;
  std::int64_t longest_wait = 0;

  static constexpr std::string_view field_names =
      "name, running, active_slots, eligible, waiting_slots, blocked, longest_wait";
  [[nodiscard]] auto fields() const {
    return std::tie(name, active.jobs, active.slots, eligible.jobs, eligible.slots, blocked, longest_wait);
  }
};

struct Overview {
  std::int64_t up_slots = 0;
  std::int64_t active_slots = 0;
  double backlog = 0;
  Named<std::int64_t> nodes;
  ClassRow all;
  std::vector<ClassRow> classes;
  history::Series series;

  LANAI_FIELDS(up_slots, active_slots, backlog, nodes, all, classes, series)
};

// Unless the dashboard is open, it has what showq and showstart say.
struct JobPage {
  JobSummary job;
  std::string name;
  std::string why;
  std::optional<StartEstimate> estimate;
  history::Series series;

  LANAI_FIELDS(job, name, why, estimate, series)
};

struct LoadPage {
  std::int64_t started = 0;
  std::int64_t iterations = 0;
  Named<std::int64_t> counts;
  history::Series series;
  PerfmonReport perfmon;

  LANAI_FIELDS(started, iterations, counts, series, perfmon)
};

ClassRow class_row(Name name, const ClassFigures& figures) {
  return {text_of(name), figures.active(), figures.eligible(), figures.sum(Standing::blocked, Standing::held).jobs,
          figures.longest_wait.count()};
}

std::vector<std::string> notices_of(const PageRequest& inquiry) {
  const auto& status = inquiry.seen.status;
  auto said = status.notices(inquiry.seen.now, inquiry.seen.steady_now, inquiry.seen.started);
  std::ranges::move(inquiry.seen.health.notices(), std::back_inserter(said));
  if (status.view && status.view->cluster().hides_jobs() && !inquiry.is_open())
    said.emplace_back(
        "jobs are not listed, as the server's query_other_jobs is not set; DASHBOARDOPEN TRUE shows them here");
  for (auto& each : said) each = printable(each);
  return said;
}

bool is_on_node(const View& view, JobIndex index, std::string_view node) {
  const auto* allocation = placement_of(view, index).first;
  return allocation != nullptr &&
         std::ranges::any_of(*allocation, [&](const NodeAllocation& share) { return share.node.view() == node; });
}

}  // namespace

ApiResponse site(const PageRequest& inquiry) {
  const auto& web = inquiry.config().monitor.web;
  Site answer{local_host_name(),
              PACKAGE_VERSION,
              to_epoch(inquiry.seen.now),
              inquiry.is_open(),
              web.least_refresh.count(),
              web.widest_zoom.count(),
              web.most_rows,
              web.host_trims};
  if (const auto& view = inquiry.seen.status.view) {
    for (const auto& queue : view->cluster().queues()) answer.classes.push_back(text_of(queue.name));
  }
  for (const auto& [alert, count] : inquiry.seen.health.episodes) answer.alerts += answer.is_open ? count : 0;
  answer.notices = notices_of(inquiry);
  return {.head = to_json(answer)};
}

ApiResponse overview(const PageRequest& inquiry) {
  const auto totals = Reporter{inquiry.view()}.totals();
  const QueueFigures queue{inquiry.view(), inquiry.seen.now};
  const auto only = inquiry.parameter("class");
  Overview answer{.up_slots = totals.procs_up,
                  .active_slots = totals.procs_active,
                  .backlog = queue.all.backlog,
                  .nodes = inquiry.seen.status.stats.nodes.history()->counts(),
                  .all = class_row({}, queue.all),
                  .series = inquiry.recent(only.empty() ? history::cluster_samples : history::class_samples, only)};
  for (const auto& [name, figures] : queue.classes) answer.classes.push_back(class_row(name, figures));
  return {.head = to_json(answer)};
}

ApiResponse jobs(const PageRequest& inquiry) {
  const auto& view = inquiry.view();
  const Reporter reporter{view};
  const bool has_names = inquiry.is_open();
  const auto node = inquiry.parameter("node");
  auto chosen = reporter.select({.user = inquiry.parameter("user")});
  std::erase_if(chosen, [&](JobIndex index) {
    const auto& job = view.job(index);
    const auto who = view.granted(index);
    return inquiry.hides(job) || !inquiry.admits("state", to_string(standing_of(view, index))) ||
           !inquiry.admits("class", who.queue.view()) || (!node.empty() && !is_on_node(view, index, node)) ||
           !inquiry.finds(std::array{job.short_id(), who.user.view(), who.group.view(), who.account.view(),
                                     who.queue.view(), who.qos.view(), has_names ? std::string_view{job.name} : ""});
  });
  return inquiry.sheet("job name user group account class state priority procs walltime submitted start reason",
                       chosen.size(), [&](std::size_t place) -> PageRequest::Row {
                         const auto& job = view.job(chosen[place]);
                         const auto each = reporter.summary(chosen[place]);
                         return {printable(job.short_id()),
                                 has_names ? printable(job.name) : "",
                                 each.user,
                                 each.group,
                                 each.account,
                                 each.queue,
                                 each.state,
                                 std::to_string(each.priority),
                                 std::to_string(each.procs),
                                 std::to_string(each.walltime),
                                 std::to_string(each.submitted),
                                 each.start ? std::to_string(*each.start) : "",
                                 each.message};
                       });
}

ApiResponse job(const PageRequest& inquiry) {
  const auto& view = inquiry.view();
  const auto id = inquiry.parameter("id");
  auto index = view.cluster().find_job(id);
  const bool is_over = !index || view.job(*index).state == JobState::finished;
  auto detail =
      is_over && inquiry.is_open() ? history::find_past_job(inquiry.monitor.open_history(), id) : std::nullopt;
  if (!detail && (!index || (is_over && !inquiry.is_open()) || inquiry.hides(view.job(*index))))
    throw Rejection{Http::not_found, "cannot locate job '{}'", id};
  JobPage page;
  if (!detail && index) {
    detail = inquiry.is_open() ? Reporter{view}.detail(*index, false) : JobDetail{Reporter{view}.summary(*index)};
    if (is_waiting(view.job(*index).state)) page.estimate = estimate_start(view, *index);
  }
  const auto& found = detail.value_or(JobDetail{});
  page.job = static_cast<const JobSummary&>(found);
  page.name = found.name;
  page.why = found.why;
  if (inquiry.is_open() && found.start) {
    const auto start = from_epoch(*found.start);
    const auto end = is_over ? std::min(inquiry.seen.now, start + (2 * Seconds{found.walltime})) : inquiry.seen.now;
    page.series = inquiry.series(history::job_samples, short_job_id(found.id), {start, std::max(start, end)});
  }
  return {.head = to_json(page)};
}

ApiResponse load(const PageRequest& inquiry) {
  const auto& seen = inquiry.seen;
  LoadPage page{.started = to_epoch(seen.started),
                .iterations = seen.status.stats.iterations,
                .series = inquiry.recent(history::scheduler_samples, ""),
                .perfmon = inquiry.monitor.load().perfmon(seen.steady_now)};
  for (std::size_t place = 0; place < count_words.size(); ++place)
    page.counts.emplace_back(count_words.at(place), seen.load.counts.at(place));
  return {.head = to_json(page)};
}

}  // namespace lanai::dashboard
