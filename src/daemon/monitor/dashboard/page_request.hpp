// PageRequest is what each of the dashboard's /data/ handlers is given: the request's parameters, one Observation of
// the daemon, and helpers that filter rows, read graphs from the history and cut tables into pages.
#pragma once

#include "config/home.hpp"
#include "daemon/api/request.hpp"
#include "daemon/monitor/monitor.hpp"
#include "storage/history/samples.hpp"

namespace lanai::dashboard {

// One page of a table, as JSON. Cells are text, and times are seconds since 1970.
struct TablePage {
  std::vector<std::string> columns;
  std::int64_t total = 0;   // the rows on all pages
  std::int64_t offset = 0;  // the index of this page's first row
  std::vector<std::vector<std::string>> rows;

  LANAI_FIELDS(columns, total, offset, rows)
};

// The methods throw Rejection or Error for a request that cannot be answered.
class PageRequest {
 public:
  PageRequest(const ApiRequest& request, const Monitor& daemon_monitor, const Home& daemon_home);

  // A parameter of the URL's query, or empty if it is not given.
  [[nodiscard]] std::string_view parameter(std::string_view name) const { return request_.parameter(name); }
  [[nodiscard]] std::int64_t number(std::string_view name, std::int64_t fallback) const {
    return request_.number(name).value_or(fallback);
  }
  // Whether a row passes the filter `name`: the parameter is absent, or equals `value`.
  [[nodiscard]] bool passes_filter(std::string_view name, std::string_view value) const;
  // Whether every word of the search (the parameter q) occurs in one of the texts, ignoring case.
  [[nodiscard]] bool matches_search(std::span<const std::string_view> texts) const;

  [[nodiscard]] const Config& config() const { return *observation.status.config; }
  [[nodiscard]] const View& view() const;
  // Whether the site has opened the dashboard (DASHBOARDOPEN), so that it shows all that ADMIN3 may see.
  [[nodiscard]] bool is_open() const;
  // Whether the job must not be shown. Visitors are anonymous, so that is the case if the job's resource manager hides
  // jobs from other users, unless is_open().
  [[nodiscard]] bool hides(const Job& job) const {
    return !is_open() && view().cluster().manager_info(job.credentials.manager).rules.hides_others_jobs;
  }
  // The time that a graph covers: the parameter `span`, limited to the site's widest zoom.
  [[nodiscard]] Seconds span() const;
  // The stored samples (see storage/history/samples.hpp) of one class, node or job, or with "" of the cluster or the
  // scheduler, for a graph. Empty if the history cannot be read. recent() covers the last span().
  [[nodiscard]] history::Series series(const history::SampleKind& kind, std::string_view about, Window time) const;
  [[nodiscard]] history::Series recent(const history::SampleKind& kind, std::string_view about) const {
    return series(kind, about, {observation.now - span(), observation.now});
  }

  [[nodiscard]] bool wants_csv() const { return parameter("format") == "csv"; }
  using Row = std::vector<std::string>;
  // Answers with a table of `total` rows: one page as JSON, or as many rows as the site allows as CSV. `columns` is
  // blank-separated, and `row` is called only for the rows that are sent.
  [[nodiscard]] ApiResponse table(std::string_view columns, std::size_t total,
                                  const std::function<Row(std::size_t)>& row) const;
  // The same for rows that are already made. It drops the rows that do not match the search.
  [[nodiscard]] ApiResponse table(std::string_view columns, std::vector<Row> rows) const;

  const Monitor& monitor;
  const Home& home;
  const Observation observation;

 private:
  const ApiRequest& request_;
  std::vector<std::string_view> search_;
};

}  // namespace lanai::dashboard
