#include "commands/client.hpp"

#include <curl/curl.h>

#include <cstdio>

#include "base/host.hpp"
#include "base/pattern.hpp"
#include "base/socket.hpp"
#include "config/home.hpp"
#include "config/loader.hpp"

namespace lanai {
namespace {

std::size_t append(char* bytes, std::size_t size, std::size_t count, void* text) {
  static_cast<std::string*>(text)->append(bytes, size * count);
  return size * count;
}

void require_this_host(const std::string& host, const Config& config) {
  if (host.empty() || host == "localhost" || same_host(host, local_host_name()) ||
      same_host(host, config.server_host.value))
    return;
  throw Error{"--host={} is not applied: commands reach only the scheduler on this host", host};
}

}  // namespace

Client::Client(Arguments& arguments) {
  arguments.flag("--json", json_, "Print JSON");
  arguments.option("--configfile", config_file_, "The maui.cfg to take CLIENTTIMEOUT from");
  arguments.option("--host", host_, "The scheduler's host, which must be this one");
  arguments.parse();
}

std::string Client::exchange(const std::string& target, const std::string& body) const {
  const auto home = Home::find(config_file_);
  const auto config = load_config(home.config_file).config;  // the defaults, for a user who may not read it
  require_this_host(host_, config);
  const ShortSocketPath socket{home.socket()};
  const std::unique_ptr<CURL, void (*)(CURL*)> curl{curl_easy_init(), curl_easy_cleanup};
  std::string answer;
  curl_easy_setopt(curl.get(), CURLOPT_UNIX_SOCKET_PATH, socket.str().c_str());
  curl_easy_setopt(curl.get(), CURLOPT_URL, ("http://localhost" + target).c_str());
  curl_easy_setopt(curl.get(), CURLOPT_PROXY, "");
  curl_easy_setopt(curl.get(), CURLOPT_PATH_AS_IS, 1L);
  curl_easy_setopt(curl.get(), CURLOPT_TIMEOUT, std::min<long>(config.client_timeout.count(), 86'400));
  curl_easy_setopt(curl.get(), CURLOPT_WRITEFUNCTION, append);
  curl_easy_setopt(curl.get(), CURLOPT_WRITEDATA, &answer);
  if (!body.empty()) curl_easy_setopt(curl.get(), CURLOPT_POSTFIELDS, body.c_str());

  const auto result = curl_easy_perform(curl.get());
  long detail = 0;
  if (result == CURLE_COULDNT_CONNECT) {
    curl_easy_getinfo(curl.get(), CURLINFO_OS_ERRNO, &detail);
    throw Error{"cannot send request to server at {} ({}); is lanaid running, and is MAUIHOMEDIR its home?",
                home.socket().string(), errno_text(static_cast<int>(detail))};
  }
  if (result != CURLE_OK) throw Error{"no answer from {}: {}", home.socket().string(), curl_easy_strerror(result)};
  curl_easy_getinfo(curl.get(), CURLINFO_RESPONSE_CODE, &detail);
  if (detail == 200) return answer;
  if (!answer.starts_with('{')) throw Error{"the scheduler refused the request with HTTP status {}", detail};
  throw Error{"{}", from_json<Failure>(answer).error};
}

void Client::print_notices(const Circumstances& circumstances) {
  for (const auto& notice : circumstances.notices) fmt::print(stderr, "WARNING:  {}\n", notice);
}

std::string url_escaped(std::string_view text) {
  if (text.empty()) return "";
  const std::unique_ptr<char, void (*)(void*)> escaped{
      curl_easy_escape(nullptr, text.data(), static_cast<int>(text.size())), curl_free};
  return escaped.get();
}

}  // namespace lanai
