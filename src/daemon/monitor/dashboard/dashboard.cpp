#include "daemon/monitor/dashboard/dashboard.hpp"

#include <array>

#include "daemon/monitor/dashboard/assets.hpp"
#include "daemon/monitor/dashboard/pages.hpp"

namespace lanai::dashboard {
namespace {

struct DataRoute {
  std::string_view path;
  bool is_public;  // false for data that commands show only to administrators; it needs DASHBOARDOPEN TRUE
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
    const PageRequest page_request{request, monitor_, home_};
    if (!route->is_public && !page_request.is_open())
      throw Rejection{Http::forbidden, "this is for administrators; DASHBOARDOPEN TRUE shows it here"};
    response = route->handle(page_request);
  }
  // The pages never turn text into markup. If one did, this policy would still stop the browser running foreign script.
  response->headers.insert(
      response->headers.end(),
      {{"Content-Security-Policy",
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; base-uri 'none'"},
       {"X-Content-Type-Options", "nosniff"},
       {"Cache-Control", "no-cache"}});
  return std::move(*response);
}

}  // namespace lanai::dashboard
