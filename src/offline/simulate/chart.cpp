#include "offline/simulate/chart.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace lanai::simulate {
namespace {

constexpr double plot_left = 64;
constexpr double plot_width = 840;
constexpr double plot_bottom = 212;
constexpr double plot_height = 200;
constexpr double max_grid_lines = 5;

// The SVG of one chart. The constructor draws the grid and the y axis.
class Plot {
 public:
  explicit Plot(const Chart& chart) {
    double largest = 0;
    for (const auto& values : chart.series) largest = std::max(largest, std::ranges::max(values));
    largest = largest > 0 ? largest * (1 - 1e-9) : 1;  // or a rounding error above 100% would add a grid line
    const double step = round_step(largest / max_grid_lines);
    const auto lines = static_cast<int>(std::ceil(largest / step));
    top_ = lines * step;
    write(R"(<svg viewBox="0 0 960 240" role="img" aria-label="{}">)", chart.title);
    for (int line = 0; line <= lines; ++line) {
      write(R"(<path class="grid" d="M{} {:.1f}h{}"/>)", plot_left, y(line * step), plot_width);
      write(R"(<text x="{}" y="{:.1f}" text-anchor="end">{:g}{}</text>)", plot_left - 8, y(line * step) + 4,
            line * step, chart.unit);
    }
  }

  template <typename... Args>
  void write(fmt::format_string<Args...> format, Args&&... args) {
    svg_ += fmt::format(format, std::forward<Args>(args)...);
  }
  void label(double share, const std::string& text) {
    write(R"(<text x="{:.1f}" y="{}" text-anchor="middle">{}</text>)", x(share), plot_bottom + 20, text);
  }
  [[nodiscard]] static double x(double share) { return plot_left + (share * plot_width); }
  [[nodiscard]] double y(double value) const { return plot_bottom - (value / top_ * plot_height); }
  std::string finish() && { return std::move(svg_) + "</svg>\n"; }

 private:
  // The smallest of ..., 0.5, 1, 2, 5, 10, 20, ... that is at least `least`.
  static double round_step(double least) {
    const double power = std::pow(10, std::floor(std::log10(least)));
    for (const double factor : {1, 2, 5}) {
      if (factor * power >= least) return factor * power;
    }
    return 10 * power;
  }

  double top_ = 1;
  std::string svg_;
};

double share_of(std::size_t part, std::size_t whole) { return static_cast<double>(part) / static_cast<double>(whole); }

}  // namespace

std::string line_chart(const Chart& chart) {
  Plot plot{chart};
  for (std::size_t place = 0; place < chart.labels.size(); ++place) {
    plot.label(share_of(place, chart.labels.size() - 1), chart.labels[place]);
  }
  for (std::size_t series = 0; series < chart.series.size(); ++series) {
    const auto& values = chart.series[series];
    plot.write(R"(<polyline class="s{}" points=")", series % series_colours);
    for (std::size_t place = 0; place < values.size(); ++place) {
      plot.write("{:.1f},{:.1f} ", Plot::x(share_of((2 * place) + 1, 2 * values.size())), plot.y(values[place]));
    }
    plot.write(R"("/>)");
  }
  return std::move(plot).finish();
}

std::string bar_chart(const Chart& chart) {
  Plot plot{chart};
  const auto clusters = chart.labels.size();
  const auto slots = (2 * chart.series.size()) + 2;  // a group's width in half bars, with one empty at each side
  for (std::size_t place = 0; place < clusters; ++place) {
    plot.label(share_of((2 * place) + 1, 2 * clusters), chart.labels[place]);
    for (std::size_t series = 0; series < chart.series.size(); ++series) {
      const double value = chart.series[series][place];
      plot.write(
          R"(<rect class="s{}" x="{:.1f}" y="{:.1f}" width="{:.1f}" height="{:.1f}"><title>{:.1f}{}</title></rect>)",
          series % series_colours, Plot::x(share_of((place * slots) + 1 + (2 * series), clusters * slots)),
          plot.y(value), plot_width * share_of(2, clusters * slots), plot.y(0) - plot.y(value), value, chart.unit);
    }
  }
  return std::move(plot).finish();
}

}  // namespace lanai::simulate
