// One request for a page's data: what every handler works with.
#pragma once

#include "config/home.hpp"
#include "daemon/api/request.hpp"
#include "daemon/monitor/monitor.hpp"
#include "storage/history/samples.hpp"

namespace lanai::dashboard {

// A page of a table. Times are seconds since 1970.
struct Sheet {
  std::vector<std::string> columns;
  std::int64_t total = 0;
  std::int64_t offset = 0;
  std::vector<std::vector<std::string>> rows;

  LANAI_FIELDS(columns, total, offset, rows)
};

// Its calls throw Rejection or Error.
class PageRequest {
 public:
  PageRequest(const ApiRequest& request, const Monitor& its_monitor, const Home& its_home);

  // Empty if it is not given.
  [[nodiscard]] std::string_view parameter(std::string_view name) const { return request_.parameter(name); }
  [[nodiscard]] std::int64_t number(std::string_view name, std::int64_t usual) const {
    return request_.number(name).value_or(usual);
  }
  // Whether the parameter is not given, or is this.
  [[nodiscard]] bool admits(std::string_view name, std::string_view value) const;
  // Whether each word of the search is in one of the texts, in any case.
  [[nodiscard]] bool finds(std::span<const std::string_view> texts) const;

  [[nodiscard]] const Config& config() const { return *seen.status.config; }
  [[nodiscard]] const View& view() const;
  // Whether it shows what ADMIN3 may see.
  [[nodiscard]] bool is_open() const;
  // A visitor has no name, so a closed dashboard shows no job that its manager hides from other users.
  [[nodiscard]] bool hides(const Job& job) const {
    return !is_open() && view().cluster().management(job.credentials.manager).rules.hides_others_jobs;
  }
  // Of a graph, within the site's bound.
  [[nodiscard]] Seconds span() const;
  [[nodiscard]] history::Series series(const history::SampleKind& kind, std::string_view about, Window time) const;
  [[nodiscard]] history::Series recent(const history::SampleKind& kind, std::string_view about) const {
    return series(kind, about, {seen.now - span(), seen.now});
  }

  [[nodiscard]] bool wants_csv() const { return parameter("format") == "csv"; }
  using Row = std::vector<std::string>;
  // A page of it as JSON, or as much as the site allows as CSV. Only those rows are made.
  [[nodiscard]] ApiResponse sheet(std::string_view columns, std::size_t total,
                                  const std::function<Row(std::size_t)>& row) const;
  // The same, of the rows that the search finds.
  [[nodiscard]] ApiResponse sheet(std::string_view columns, std::vector<Row> rows) const;

  const Monitor& monitor;
  const Home& home;
  const Observation seen;

 private:
  const ApiRequest& request_;
  std::vector<std::string_view> search_;
};

}  // namespace lanai::dashboard
