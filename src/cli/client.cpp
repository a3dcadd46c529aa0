#include "cli/client.hpp"

#include <cstdio>
#include <utility>

#include "base/error.hpp"
#include "base/text.hpp"
#include "cli/http_transport.hpp"

namespace lanai {

Target::Target(const char* path, std::string_view id) : text_{path + url_escaped(id)} {}

Target& Target::with(std::string_view name, std::string_view value) {
  if (!value.empty())
    text_ += fmt::format("{}{}={}", text_.find('?') == std::string::npos ? '?' : '&', name, url_escaped(value));
  return *this;
}

Client::Client(Arguments& arguments) {
  Destination destination;
  std::string port;
  std::string format;
  std::string unused;
  arguments.flag("--json", json_, "Print JSON");
  arguments.option("--host", destination.host, "The scheduler's host; by default this one, and then SERVERHOST");
  arguments.option("--port", port, "Its port, which makes the command use TCP; by default SERVERPORT");
  arguments.option("--configfile", destination.config_file, "The maui.cfg that says those, and CLIENTTIMEOUT");
  arguments.option("--format", format, "Only json, which is the same as --json");
  arguments.option("--keyfile", unused, "Accepted and unused, as MUNGE says who calls");
  arguments.option("--loglevel", unused, "Accepted and unused");
  arguments.parse();
  if (!format.empty() && lower(format) != "json")
    throw Error{"--format={} is not applied; the only format is json", format};
  json_ = json_ || !format.empty();
  if (!port.empty()) {
    const auto number = parse_integer(port).value_or(0);
    if (number < 1 || number > UINT16_MAX) throw Error{"'{}' is not a port", port};
    destination.port = static_cast<std::uint16_t>(number);
  }
  link_ = std::make_unique<HttpTransport>(destination);
}

Client::~Client() = default;

const Home& Client::home() const { return link_->home(); }

void Client::be_patient() { link_->be_patient(); }

std::string Client::exchange(const Target& target, const std::string& body) {
  return link_->exchange(target.str(), body);
}

void Client::print_notices(const Circumstances& circumstances) {
  if (std::exchange(has_warned_, has_warned_ || !circumstances.notices.empty())) return;
  for (const auto& notice : circumstances.notices) fmt::print(stderr, "WARNING:  {}\n", notice);
}

}  // namespace lanai
