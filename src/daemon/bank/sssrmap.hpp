// SSSRMAP, the wire protocol of the Gold allocation manager. A request is a signed XML envelope, sent in a chunked HTTP
// POST. The response is an XML envelope too, which Gold does not sign.
#pragma once

#include <pugixml.hpp>
#include <string>

#include "base/os/deadline.hpp"
#include "config/am_config.hpp"

namespace lanai::sssrmap {

class Request {
 public:
  // Asks for an action, such as "Charge", on a kind of object, such as "Job", in the name of the user `actor`.
  Request(const char* object, const char* action, std::string_view actor);

  // Adds an element: with("Where", "JobId", "7") gives <Where name="JobId">7</Where>.
  Request& with(const char* element, const char* name, std::string_view value = "");
  // Adds a property of the job that the request is about. An empty value is left out.
  Request& job(const char* name, std::string_view value);

  // The XML to send, signed with the secret key that Lanai shares with Gold.
  [[nodiscard]] std::string envelope(std::string_view key) const;

 private:
  pugi::xml_document document_;
  pugi::xml_node request_;
};

struct Response {
  // Throws Error if the text is not a response of Gold's.
  explicit Response(const std::string& envelope);

  // The text of the first element of that name within <Data>, or empty if there is none.
  [[nodiscard]] std::string value(const char* name) const;

  pugi::xml_document document;
  bool succeeded = false;
  int code = 0;  // Gold's status code
  std::string message;
};

// Sends the request to the configured server and waits for the response. Throws Error if none arrives within the
// configured timeout, or before `stop` (which may be null) is raised.
Response exchange(const Request& request, const AmConfig& config, const StopFlag* stop);

}  // namespace lanai::sssrmap
