#include "cli/http_transport.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <random>
#include <thread>

#include "base/os/curl_lines.hpp"
#include "base/os/deadline_call.hpp"
#include "base/os/host.hpp"
#include "base/os/munge.hpp"
#include "base/pattern.hpp"
#include "base/text.hpp"
#include "config/loader.hpp"
#include "protocol/control_report.hpp"
#include "protocol/json.hpp"

namespace lanai {
namespace {

using namespace std::chrono_literals;

constexpr long http_ok = 200;
constexpr long http_unauthenticated = 401;
constexpr long http_too_many = 429;

// Nothing has been sent.
class NotConnected : public Error {
 public:
  using Error::Error;
};

std::size_t append(char* bytes, std::size_t size, std::size_t count, void* text) {
  static_cast<std::string*>(text)->append(bytes, size * count);
  return size * count;
}

// The first few words, of which the first is without its folder. None where they cannot be read.
std::vector<std::string> command_line_of(pid_t process) {
  std::array<char, 500> text{};
  const auto size =
      ::read(open_file(fmt::format("/proc/{}/cmdline", process), O_RDONLY).get(), text.data(), text.size());
  std::vector<std::string> words;
  for (const auto word : split({text.data(), static_cast<std::size_t>(std::max<ssize_t>(size, 0))}, {"\0", 1}))
    words.push_back(printable(words.empty() ? word.substr(word.rfind('/') + 1) : word));
  return words;
}

// These two are for the query log.
std::string own_command() {
  auto words = command_line_of(::getpid());
  if (words.size() > 1 && words.front() == "lanai") words.erase(words.begin());
  return join(words, " ");
}

// An interpreter and its file, without the arguments, which are nobody's business.
std::string calling_script() {
  auto words = command_line_of(::getppid());
  std::error_code ignored;
  const auto folder = Path{fmt::format("/proc/{}/cwd", ::getppid())};
  const bool has_file =
      words.size() > 1 && (std::filesystem::is_regular_file(folder / words[1], ignored) || words[1].starts_with("./"));
  words.resize(has_file ? 2 : 1);
  return join(words, " ");
}

std::string message_in(long status, const std::string& text) {
  if (text.starts_with(R"({"error")")) return from_json<Failure>(text).error;
  return fmt::format("the server refused the request with HTTP status {}", status);
}

}  // namespace

// A user who may not read the file has the defaults.
HttpTransport::HttpTransport(const Destination& destination)
    : home_{Home::find(destination.config_file)},
      config_{load_config(home_.config_file).config},
      is_local_{!destination.port && (destination.host.empty() || is_local_host(destination.host) ||
                                      same_host(destination.host, config_.server_host.value))},
      curl_{curl_easy_init(), curl_easy_cleanup} {
  auto host = destination.host.empty() ? config_.server_host.value : destination.host;
  if (destination.host.empty() && !destination.port && (host.empty() || is_local_host(host))) return;
  if (host.find_first_of("/:@?#[] ") != std::string::npos) throw Error{"'{}' is not a host's name", host};
  address_ = fmt::format("{}:{}", host.empty() ? "localhost" : host, destination.port.value_or(config_.server_port));
}

std::string HttpTransport::exchange(const std::string& target, const std::string& body) {
  deadline_ = SteadyClock::now() + std::min<Seconds>(config_.client_timeout, 24h);
  auto reply = send(target, body);
  while (reply.status == http_too_many) {
    // Up to half a second more, so that those who were turned away together do not come back together.
    const auto pause = std::clamp<Seconds>(reply.retry_after, 1s, 1h) + (1ms * (std::random_device{}() % 500));
    if (SteadyClock::now() + pause + 500ms > deadline_) break;
    std::this_thread::sleep_for(pause);
    reply = send(target, body);
  }
  if (reply.status != http_ok) throw Error{"{}", message_in(reply.status, reply.text)};
  return std::move(reply.text);
}

// A home that login nodes share has a socket that answers on only one of them.
HttpTransport::Reply HttpTransport::send(const std::string& target, const std::string& body) {
  try {
    if (is_local_) return transfer(target, body, "");
  } catch (const NotConnected&) {
    if (address_.empty()) throw;
  }
  is_local_ = false;
  return send_remotely(target, body);
}

// Without a credential it may still be served, as an anonymous query.
HttpTransport::Reply HttpTransport::send_remotely(const std::string& target, const std::string& body) {
  if (realm_.empty()) {
    const auto reply = transfer("/v1/realm", "", "");
    if (reply.status != http_ok) throw Error{"{} is not a Lanai scheduler", address_};
    realm_ = from_json<Realm>(reply.text).realm;
  }
  std::string credential;
  std::string fault;
  try {
    credential =
        call_before({deadline_}, [payload = munge::request_payload(realm_, body.empty() ? "GET" : "POST", target, body),
                                  socket = config_.remote.munge_socket] { return munge::encode(payload, socket); });
  } catch (const Error& error) {
    fault = error.what();
  }
  auto reply = transfer(target, body, credential);
  if (reply.status != http_unauthenticated) return reply;
  if (!fault.empty())
    throw Error{"{}; munged on this host gives none: {}", message_in(reply.status, reply.text), fault};
  // The scheduler's host may have no munged, or one with another key.
  auto anonymous = body.empty() ? transfer(target, body, "") : Reply{};
  return anonymous.status == http_ok ? std::move(anonymous) : std::move(reply);
}

HttpTransport::Reply HttpTransport::transfer(const std::string& target, const std::string& body,
                                             const std::string& credential) {
  auto* const curl = curl_.get();
  const ShortSocketPath socket{home_.socket()};
  const auto place = is_local_ ? home_.socket().string() : address_;
  const auto time_left = std::chrono::ceil<std::chrono::milliseconds>(deadline_ - SteadyClock::now());
  // A header without a value is not sent.
  const CurlLines headers{credential.empty() ? "Authorization:" : "Authorization: Munge " + credential,
                          "Lanai-Command: " + own_command(), "Lanai-Script: " + calling_script()};
  Reply reply;
  curl_easy_reset(curl);
  if (is_local_) curl_easy_setopt(curl, CURLOPT_UNIX_SOCKET_PATH, socket.str().c_str());
  curl_easy_setopt(curl, CURLOPT_URL, fmt::format("http://{}{}", is_local_ ? "localhost" : address_, target).c_str());
  curl_easy_setopt(curl, CURLOPT_PROXY, "");
  curl_easy_setopt(curl, CURLOPT_PATH_AS_IS, 1L);
  curl_easy_setopt(curl, CURLOPT_HTTPHEADER, headers.get());
  curl_easy_setopt(curl, CURLOPT_TIMEOUT_MS, std::max<long>(time_left.count(), 1));
  curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, append);
  curl_easy_setopt(curl, CURLOPT_WRITEDATA, &reply.text);
  if (!body.empty()) curl_easy_setopt(curl, CURLOPT_POSTFIELDS, body.c_str());

  const auto result = curl_easy_perform(curl);
  if (result == CURLE_COULDNT_CONNECT || result == CURLE_COULDNT_RESOLVE_HOST) {
    long code = 0;
    curl_easy_getinfo(curl, CURLINFO_OS_ERRNO, &code);
    throw NotConnected{"cannot send request to server at {} ({}); is lanaid running, and {}?", place,
                       code != 0 ? errno_text(static_cast<int>(code)) : curl_easy_strerror(result),
                       is_local_ ? "is MAUIHOMEDIR its home" : "does its log say that the port is open"};
  }
  if (result != CURLE_OK) throw Error{"no answer from {}: {}", place, curl_easy_strerror(result)};
  curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &reply.status);
  curl_off_t retry_after = 0;
  curl_easy_getinfo(curl, CURLINFO_RETRY_AFTER, &retry_after);
  reply.retry_after = Seconds{retry_after};
  return reply;
}

std::string url_escaped(std::string_view text) {
  if (text.empty()) return "";
  const std::unique_ptr<char, void (*)(void*)> escaped{
      curl_easy_escape(nullptr, text.data(), static_cast<int>(text.size())), curl_free};
  return escaped.get();
}

}  // namespace lanai
