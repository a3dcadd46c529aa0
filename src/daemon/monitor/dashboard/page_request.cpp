#include "daemon/monitor/dashboard/page_request.hpp"

#include "base/contains.hpp"
#include "base/json.hpp"
#include "base/text.hpp"

namespace lanai::dashboard {
namespace {

constexpr std::size_t rows_on_a_page = 50;
constexpr std::size_t max_search_words = 8;
constexpr std::int64_t points_in_a_graph = 240;

bool has_ignoring_case(std::string_view text, std::string_view word) {
  const auto fold = [](unsigned char each) { return std::tolower(each); };
  return !std::ranges::search(text, word, {}, fold, fold).empty();
}

}  // namespace

PageRequest::PageRequest(const ApiRequest& request, const Monitor& daemon_monitor, const Home& daemon_home)
    : monitor{daemon_monitor},
      home{daemon_home},
      observation{monitor.observe()},
      request_{request},
      search_{split(parameter("q"))} {
  if (search_.size() > max_search_words) throw Error{"a search has at most {} words", max_search_words};
}

bool PageRequest::passes_filter(std::string_view name, std::string_view value) const {
  const auto wanted = parameter(name);
  return wanted.empty() || wanted == value;
}

bool PageRequest::matches_search(std::span<const std::string_view> texts) const {
  return std::ranges::all_of(search_, [&](std::string_view word) {
    return std::ranges::any_of(texts, [&](std::string_view text) { return has_ignoring_case(text, word); });
  });
}

const View& PageRequest::view() const {
  if (!observation.status.view)
    throw Rejection{Http::unavailable, "the scheduler has not yet been able to read the resource manager"};
  return *observation.status.view;
}

bool PageRequest::is_open() const { return config().opens_web_to_all(); }

Seconds PageRequest::span() const {
  return std::clamp(Seconds{number("span", 3600)}, Seconds{60}, config().monitor.web.max_zoom);
}

// A page is still useful without its graph, so a failure of the history is not passed on.
history::Series PageRequest::series(const history::SampleKind& kind, std::string_view about, Window time) const {
  time.start = std::max(time.start, time.end - config().monitor.web.max_zoom);
  try {
    return history::read_series(monitor.open_history(), kind, about, time, points_in_a_graph);
  } catch (const Error&) {
    return {};
  }
}

ApiResponse PageRequest::table(std::string_view columns, std::size_t total,
                               const std::function<Row(std::size_t)>& row) const {
  const auto names = split(columns);
  TablePage page{{names.begin(), names.end()}, static_cast<std::int64_t>(total)};
  if (wants_csv()) {
    const auto limit = std::min(total, static_cast<std::size_t>(config().monitor.web.max_rows));
    auto text = csv_line(page.columns);
    for (std::size_t index = 0; index < limit; ++index) text += csv_line(row(index));
    const auto name = Path{request_.path}.filename().string() + (limit < total ? fmt::format("-first-{}", limit) : "");
    return {.head = std::move(text),
            .type = "text/csv; charset=utf-8",
            .headers = {{"Content-Disposition", fmt::format("attachment; filename=\"{}.csv\"", name)}}};
  }
  const auto last_page = (std::max<std::size_t>(total, 1) - 1) / rows_on_a_page * rows_on_a_page;
  const auto first = std::min(static_cast<std::size_t>(number("offset", 0)), last_page);
  page.offset = static_cast<std::int64_t>(first);
  for (auto index = first; index < std::min(total, first + rows_on_a_page); ++index) page.rows.push_back(row(index));
  return {.head = to_json(page)};
}

ApiResponse PageRequest::table(std::string_view columns, std::vector<Row> rows) const {
  std::erase_if(rows,
                [&](const Row& row) { return !matches_search(std::vector<std::string_view>{row.begin(), row.end()}); });
  return table(columns, rows.size(), [&](std::size_t index) { return std::move(rows[index]); });
}

}  // namespace lanai::dashboard
