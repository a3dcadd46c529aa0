// A request to the API and its answer, apart from how they travel.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>

#include "base/error.hpp"
#include "base/time.hpp"

namespace lanai {

struct ApiRequest {
  std::string user;  // as the kernel or MUNGE says; empty for an anonymous caller
  std::string method;
  std::string path;
  std::map<std::string, std::string, std::less<>> query;
  std::string body;
  std::string host;  // the caller's address; empty on the local socket
  bool from_admin_host = true;
  std::optional<SteadyTime> arrived;
};

enum class Http : std::uint16_t {
  ok = 200,
  bad_request = 400,
  unauthenticated = 401,
  forbidden = 403,
  not_found = 404,
  wrong_method = 405,
  too_large = 413,
  too_many = 429,
  unavailable = 503
};

// A JSON object.
struct ApiResponse {
  Http status = Http::ok;
  std::string head;
  std::shared_ptr<const std::string> tail;  // may be null, and may be shared by many answers

  [[nodiscard]] std::string text() const { return tail ? head + *tail : head; }
};

ApiResponse failure(Http status, std::string_view message);

class Rejection : public Error {
 public:
  template <typename... Args>
  Rejection(Http code, fmt::format_string<Args...> format, Args&&... args)
      : Error{format, std::forward<Args>(args)...}, status{code} {}
  Http status;
};

}  // namespace lanai
