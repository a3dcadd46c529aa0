// The dashboard's tables of events, fairshare, usage and alerts.
#include "base/text.hpp"
#include "daemon/monitor/dashboard/pages.hpp"
#include "explain/reports/credentials.hpp"
#include "storage/history/usage.hpp"

namespace lanai::dashboard {
namespace {

// How many of the latest events or alerts are read from the history, and so can be searched.
std::int64_t search_limit(const PageRequest& request) {
  return request.wants_csv() ? request.config().monitor.web.max_rows + 1 : 5000;
}

std::string rounded(double value, int places = 0) { return fmt::format("{:.{}f}", value, places); }

}  // namespace

ApiResponse events(const PageRequest& request) {
  const auto text = [&](std::string_view name) { return std::string{request.parameter(name)}; };
  const auto listing = history::find_events(request.monitor.open_history(), {.job = text("job"),
                                                                             .user = text("user"),
                                                                             .node = text("node"),
                                                                             .type = text("type"),
                                                                             .limit = search_limit(request)});
  std::vector<PageRequest::Row> rows;
  rows.reserve(listing.events.size());
  for (const auto& each : listing.events)
    rows.push_back({std::to_string(each.at), each.type, each.about, each.user, each.kind, each.text});
  std::ranges::reverse(rows);
  return request.table("time type about user event text", std::move(rows));
}

ApiResponse fairshare(const PageRequest& request) {
  auto shares = report_shares(request.view(), *request.observation.status.usage).shares;
  std::ranges::stable_sort(shares, std::greater{}, &ShareSummary::percent);
  std::vector<PageRequest::Row> rows;
  for (const auto& each : shares) {
    if (request.passes_filter("kind", each.kind) && (each.name != default_name.view() || each.percent > 0))
      rows.push_back({each.kind, each.name, rounded(each.percent, 2), each.target});
  }
  return request.table("kind name percent target", std::move(rows));
}

ApiResponse usage(const PageRequest& request) {
  const auto today = day_of(request.observation.now);
  const std::string by{request.parameter("by").empty() ? "group" : request.parameter("by")};
  const auto days = std::clamp<std::int64_t>(request.number("days", 30), 1, 36'500);
  const auto report = history::sum_usage(request.monitor.open_history(), {.by = {by},
                                                                          .first = today - std::chrono::days{days - 1},
                                                                          .last = today,
                                                                          .project_level = request.number("level", 0)});
  std::vector<PageRequest::Row> rows;
  rows.reserve(report.rows.size());
  for (const auto& each : report.rows) {
    rows.push_back({each.by.front().second,
                    rounded(100 * each.proc_seconds / std::max(report.total.proc_seconds, 1.0), 2),
                    rounded(each.proc_seconds / 3600, 2), rounded(each.cpu_seconds / 3600, 2),
                    std::to_string(each.jobs), std::to_string(each.failed),
                    rounded(each.wait_seconds / static_cast<double>(std::max<std::int64_t>(each.jobs, 1)))});
  }
  return request.table("name percent proc_hours cpu_hours jobs failed mean_wait", std::move(rows));
}

ApiResponse alerts(const PageRequest& request) {
  std::vector<PageRequest::Row> rows;
  for (const auto& each :
       history::list_alert_instances(request.monitor.open_history(), search_limit(request)).episodes) {
    const auto* const state = each.cleared ? "cleared" : "raised";
    if (!request.passes_filter("state", state)) continue;
    rows.push_back({state, printable(each.alert), each.about, each.user, std::to_string(each.since),
                    each.cleared ? std::to_string(*each.cleared) : "", each.detail});
  }
  return request.table("state alert about user since cleared detail", std::move(rows));
}

}  // namespace lanai::dashboard
