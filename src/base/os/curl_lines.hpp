// A list of headers or addresses for libcurl.
#pragma once

#include <curl/curl.h>

#include <memory>
#include <string>

namespace lanai {

class CurlLines {
 public:
  CurlLines(std::initializer_list<std::string> lines) {
    for (const auto& line : lines) list_.reset(curl_slist_append(list_.release(), line.c_str()));
  }
  [[nodiscard]] curl_slist* get() const { return list_.get(); }

 private:
  std::unique_ptr<curl_slist, void (*)(curl_slist*)> list_{nullptr, curl_slist_free_all};
};

}  // namespace lanai
