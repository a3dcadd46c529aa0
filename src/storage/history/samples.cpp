#include "storage/history/samples.hpp"

#include <fmt/core.h>

#include "base/text.hpp"

namespace lanai::history {
namespace {

std::string for_each_figure(const SampleKind& kind, std::string_view pattern) {
  std::string text;
  for (const auto figure : split(kind.figures)) text += fmt::format(fmt::runtime(pattern), figure);
  return text;
}

}  // namespace

SampleWriter::SampleWriter(const sqlite::Database& database, const SampleKind& kind, Instant at)
    : insert_{database, fmt::format("INSERT INTO {} VALUES (?, ?{})", kind.table, for_each_figure(kind, ", ?"))},
      at_{at} {}

void SampleWriter::add(std::string_view about, std::initializer_list<std::optional<double>> figures) {
  insert_.bind_from(3, figures);
  insert_.run(at_, about);
}

Series read_series(const sqlite::Database& database, const SampleKind& kind, std::string_view about, Window time,
                   std::int64_t points) {
  sqlite::Statement rows{
      database, fmt::format("SELECT CAST(avg(at) AS INTEGER){} FROM {} WHERE about = ?1 AND at BETWEEN ?2 AND ?3 "
                            "GROUP BY at / ?4 ORDER BY 1",
                            for_each_figure(kind, ", avg({})"), kind.table)};
  rows.bind(about, time.start, time.end, (time.length() / points) + Seconds{1});
  Series series;
  for (const auto figure : split(kind.figures)) series.figures.emplace_back().first = figure;
  std::vector<std::optional<double>> values(series.figures.size());
  for (std::int64_t at = 0; rows.read(at);) {
    rows.get_from(1, values);
    series.times.push_back(at);
    for (std::size_t place = 0; place < values.size(); ++place) series.figures[place].second.push_back(values[place]);
  }
  return series;
}

}  // namespace lanai::history
