#include "storage/history/samples.hpp"

#include <fmt/core.h>

namespace lanai::history {

Series read_series(const sqlite::Database& database, const SampleKind& kind, std::string_view about, Window time,
                   std::int64_t points) {
  Series series;
  std::string means;
  for (const auto figure : kind.figures()) {
    series.figures.emplace_back().first = figure;
    means += fmt::format(", avg({})", figure);
  }
  sqlite::Statement rows{
      database, fmt::format("SELECT CAST(avg(at) AS INTEGER){} FROM {} WHERE about = ?1 AND at BETWEEN ?2 AND ?3 "
                            "GROUP BY at / ?4 ORDER BY 1",
                            means, kind.table)};
  rows.bind(about, time.start, time.end, (time.length() / points) + Seconds{1});
  for (std::int64_t at = 0; rows.read(at);) {
    series.times.push_back(at);
    int column = 0;
    for (auto& [figure, values] : series.figures) rows.get(++column, values.emplace_back());
  }
  return series;
}

}  // namespace lanai::history
