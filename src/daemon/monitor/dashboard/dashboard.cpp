#include "daemon/monitor/dashboard/dashboard.hpp"

#include <array>

#include "daemon/monitor/dashboard/assets.hpp"
#include "daemon/monitor/dashboard/pages.hpp"

namespace lanai::dashboard {
namespace {

struct DataRoute {
  std::string_view path;
  bool is_for_all;  // else it is what only an administrator's commands show
  ApiResponse (*handle)(const PageRequest&);
};

constexpr auto data_routes = std::to_array<DataRoute>({
    {"/data/site", true, site},
    {"/data/overview", true, overview},
    {"/data/jobs", true, jobs},
    {"/data/job", true, job},
    {"/data/nodes", true, nodes},
    {"/data/node", true, node},
    {"/data/timeline", true, timeline},
    {"/data/events", false, events},
    {"/data/fairshare", false, fairshare},
    {"/data/usage", false, usage},
    {"/data/alerts", false, alerts},
    {"/data/load", false, load},
    {"/data/paths", false, paths},
});

}  // namespace

ApiResponse Dashboard::handle(const ApiRequest& request) const {
  auto response = find_asset(request.path);
  if (!response) {
    const auto* const route = std::ranges::find(data_routes, request.path, &DataRoute::path);
    if (route == data_routes.end()) throw Rejection{Http::not_found, "there is no page {}", request.path};
    const PageRequest inquiry{request, monitor_, home_};
    if (!route->is_for_all && !inquiry.is_open())
      throw Rejection{Http::forbidden, "this is for administrators; DASHBOARDOPEN TRUE shows it here"};
    response = route->handle(inquiry);
  }
  // The pages build no markup from text. Should one ever, the browser still runs no script but theirs.
  response->headers.insert(
      response->headers.end(),
      {{"Content-Security-Policy",
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; base-uri 'none'"},
       {"X-Content-Type-Options", "nosniff"},
       {"Cache-Control", "no-cache"}});
  return std::move(*response);
}

}  // namespace lanai::dashboard
