#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <limits>

#include "base/text.hpp"
#include "offline/simulate/chart.hpp"
#include "offline/simulate/report_sections.hpp"
#include "offline/simulate/reports.hpp"

namespace lanai::simulate {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t points_in_time = 280;
constexpr std::int64_t time_labels = 6;
constexpr std::size_t max_unfolded_rows = 40;

// The colours are Okabe and Ito's, which stay apart for colour-blind readers.
constexpr std::string_view style = R"(
:root{color-scheme:light dark}
body{font:15px/1.45 system-ui,sans-serif;max-width:62rem;margin:2rem auto;padding:0 1rem}
h2,summary{font-size:1.1rem;font-weight:bold;margin:2rem 0 .4rem}p{margin:.2rem 0}div{overflow-x:auto}
table{border-collapse:collapse;font-variant-numeric:tabular-nums}
th,td{padding:.2rem .7rem;text-align:right;border-bottom:1px solid #8884}.label{text-align:left}
svg{width:100%}text{font-size:13px;fill:currentColor}.grid{stroke:#8885}
polyline{fill:none;stroke:var(--c);stroke-width:1.5;stroke-linejoin:round}rect{fill:var(--c)}
.key{margin-right:1.2rem}.key::before{content:"";display:inline-block;width:.8em;height:.8em;margin-right:.4em;background:var(--c)}
.s0{--c:#0072b2}.s1{--c:#e69f00}.s2{--c:#009e73}.s3{--c:#cc79a7}
.s4{--c:#56b4e9}.s5{--c:#d55e00}.s6{--c:#999}.s7{--c:#f0e442}
)";

struct WaitBand {
  Seconds upper_bound;
  std::string_view label;
};
constexpr std::array<WaitBand, 9> wait_bands{{{0s, "none"},
                                              {1min, "to 1 min"},
                                              {10min, "to 10 min"},
                                              {1h, "to 1 hour"},
                                              {4h, "to 4 hours"},
                                              {12h, "to 12 hours"},
                                              {24h, "to 1 day"},
                                              {168h, "to 1 week"},
                                              {Seconds::max(), "longer"}}};

std::string escape(std::string_view text) {
  std::string markup;
  for (const char character : text) {
    const bool special = std::string_view{"<>&\"'"}.find(character) != std::string_view::npos;
    markup += special ? fmt::format("&#{};", static_cast<int>(character)) : std::string{character};
  }
  return markup;
}

std::string section_markup(const ReportSection& section) {
  if (section.rows.empty()) return "";
  auto markup = fmt::format("<details{}><summary>{}</summary>\n<div><table>\n",
                            section.rows.size() > max_unfolded_rows ? "" : " open", escape(section.title));
  for (const auto& row : section.rows) {
    markup += "<tr>";
    for (std::size_t place = 0; place < row.size(); ++place) {
      markup += fmt::format("<{0}{1}>{2}</{0}>", &row == section.rows.data() ? "th" : "td",
                            place < section.label_columns ? R"( class="label")" : "", escape(row[place]));
    }
    markup += "</tr>\n";
  }
  return markup + "</table></div></details>\n";
}

// The labels of the time axis. A log without a start date counts from 1970, and gets elapsed times in place of dates.
std::vector<std::string> labels_between(Instant from, Instant to) {
  const bool dated = from > Instant{} + std::chrono::years{10};
  std::vector<std::string> labels;
  for (std::int64_t place = 0; place < time_labels; ++place) {
    const auto since = (to - from) * place / (time_labels - 1);
    if (to - from >= 240h) {
      labels.push_back(dated ? format_day(from + since) : fmt::format("day {}", since / 24h));
    } else {
      labels.push_back(dated ? format_day(from + since) + ' ' + format_time_near(from + since, from + since)
                             : format_duration(since));
    }
  }
  return labels;
}

std::vector<double> shares_by_wait(const std::vector<JobOutcome>& outcomes) {
  std::vector<double> shares(wait_bands.size());
  for (const auto& outcome : outcomes) {
    const auto* const band = std::ranges::lower_bound(wait_bands, outcome.wait(), {}, &WaitBand::upper_bound);
    shares[static_cast<std::size_t>(band - wait_bands.begin())] += 100 / static_cast<double>(outcomes.size());
  }
  return shares;
}

std::string charts_markup(const Simulation& simulation) {
  auto from = Instant::max();
  auto to = Instant::min();
  for (const auto& run : simulation.runs) {
    from = std::min(from, run.statistics.first_submit);
    to = std::max(to, run.statistics.last_end);
  }
  Chart utilisation{"Mean utilisation over time", "%", labels_between(from, to)};
  Chart queue{"Mean queue length over time, in jobs", "", utilisation.labels};
  Chart waits{"Distribution of waits, as a share of the jobs", "%"};
  for (const auto& band : wait_bands) waits.labels.emplace_back(band.label);
  const auto procs = static_cast<double>(simulation.cluster.procs());
  std::string key;
  for (const auto& run : simulation.runs) {
    key += fmt::format(R"(<span class="key s{}">{}</span>)", queue.series.size() % series_colours,
                       escape(printable(run.config)));
    utilisation.series.push_back(busy_procs_over_time(run.replay.outcomes, from, to, points_in_time));
    for (auto& value : utilisation.series.back()) value *= 100 / procs;
    queue.series.push_back(queue_length_over_time(run.replay.outcomes, from, to, points_in_time));
    waits.series.push_back(shares_by_wait(run.replay.outcomes));
  }
  const auto chart_markup = [&](const Chart& chart, const auto& draw) {
    return fmt::format("<h2>{}</h2>\n<p>{}</p>\n{}", chart.title, key, draw(chart));
  };
  return chart_markup(utilisation, line_chart) + chart_markup(queue, line_chart) + chart_markup(waits, bar_chart);
}

}  // namespace

std::string html_report(const Simulation& simulation) {
  auto page = fmt::format(
      "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
      "<meta name=\"viewport\" content=\"width=device-width\">\n<title>{0}</title>\n<style>{1}</style>\n</head>\n"
      "<body>\n<h1>{0}</h1>\n",
      escape(printable("Replay of " + Path{simulation.trace.name}.filename().string())), style);
  for (const auto& [label, line] : preamble(simulation))
    page += fmt::format("<p><b>{}:</b> {}</p>\n", label, escape(line));
  page += section_markup(overall_section(simulation)) + charts_markup(simulation) +
          section_markup(dropped_section(simulation));
  for (const auto grouping : groupings) {
    page += section_markup(group_section(simulation, grouping, std::numeric_limits<std::size_t>::max()));
  }
  return page + "</body>\n</html>\n";
}

}  // namespace lanai::simulate
