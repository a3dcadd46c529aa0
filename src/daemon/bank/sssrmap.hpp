// Gold's protocol: a signed XML envelope in a chunked POST, and in return one that Gold does not sign.
#pragma once

#include <pugixml.hpp>
#include <string>

#include "base/os/socket.hpp"
#include "config/am_config.hpp"

namespace lanai::sssrmap {

class Request {
 public:
  Request(const char* object, const char* action, std::string_view actor);

  // <Where name="JobId">7</Where>, and the like.
  Request& with(const char* element, const char* name, std::string_view value = "");
  // A property of the job that it is about. An empty one is left out.
  Request& job(const char* name, std::string_view value);

  [[nodiscard]] std::string envelope(std::string_view key) const;

 private:
  pugi::xml_document document_;
  pugi::xml_node request_;
};

struct Response {
  // Throws Error.
  explicit Response(const std::string& envelope);

  // The first element of that name in its data. Empty if there is none.
  [[nodiscard]] std::string value(const char* name) const;

  pugi::xml_document document;
  bool succeeded = false;
  int code = 0;
  std::string message;
};

// Throws Error.
Response exchange(const Request& request, const AmConfig& config, const StopFlag* stop);

}  // namespace lanai::sssrmap
