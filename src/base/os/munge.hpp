// MUNGE credentials, by which one host vouches for a user to another.
#pragma once

#include <sys/types.h>

#include <string>
#include <string_view>

namespace lanai::munge {

struct Credential {
  uid_t user = 0;
  std::string payload;
};

// `socket` is munged's, or empty for the usual one. These throw Error, in munged's own words.
std::string encode(std::string_view payload, const std::string& socket);
// munged takes each credential only once.
Credential decode(const std::string& text, const std::string& socket);

// What the credential of an API request carries, so that it is good for that request to that daemon alone.
std::string request_payload(std::string_view realm, std::string_view method, std::string_view target,
                            std::string_view body);

}  // namespace lanai::munge
