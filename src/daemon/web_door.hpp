// HTTPLISTEN: the metrics and the dashboard, for anyone who can reach the address.
#pragma once

#include "api/http_server.hpp"
#include "api/pacer.hpp"
#include "base/workers.hpp"
#include "dashboard/dashboard.hpp"

namespace lanai {

class WebDoor {
 public:
  // Throws Error.
  WebDoor(const WebConfig& config, const Monitor& monitor, Home home, HttpLimits limits);
  WebDoor(const WebDoor&) = delete;
  WebDoor& operator=(const WebDoor&) = delete;
  ~WebDoor();

 private:
  void receive(const std::shared_ptr<Errand>& errand);
  [[nodiscard]] ApiResponse serve(const ApiRequest& request) const;

  const Monitor& monitor_;
  dashboard::Dashboard dashboard_;
  Pacer pacer_;
  // Apart, so that no crowd of browsers makes a scrape late.
  Workers scrapes_{1, 10};
  Workers pages_{2, 15};
  HttpServer server_;
};

}  // namespace lanai
