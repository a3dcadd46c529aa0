#include "daemon/monitor/alerts/notifications.hpp"

#include <fmt/chrono.h>

#include "base/os/curl_client.hpp"
#include "base/os/host.hpp"
#include "base/text.hpp"

namespace lanai::alerts {
namespace {

Delivery call_webhook(const Notification& notification, Deadline deadline) {
  auto reply = CurlClient{}.send({.url = notification.address,
                                  .headers = {"Content-Type: application/json", "Expect:"},
                                  .body = notification.body,
                                  .deadline = deadline,
                                  .uses_proxy = true,
                                  .keeps_body = false});
  const auto status = reply.status;
  if (!reply.error.empty() || status / 100 == 2) return {std::move(reply.error)};
  return {fmt::format("HTTP status {}", status), status < 500 && status != 408 && status != 429};
}

Delivery send_mail(const Notification& mail, const AlertConfig& config, Deadline deadline) {
  const auto host = local_host_name();
  const auto sender = config.mail_from.empty() ? "lanai@" + host : config.mail_from;
  const auto reply = CurlClient{}.send(
      {.url = config.mail_server + "/" + host,
       .headers = {fmt::format("Date: {:%a, %d %b %Y %H:%M:%S} +0000", fmt::gmtime(to_epoch(mail.made))),
                   "From: " + sender, "To: " + mail.address, "Subject: " + header_text(mail.subject),
                   fmt::format("Message-ID: <lanai.{}.{}@{}>", to_epoch(mail.made), mail.number, host),
                   "Auto-Submitted: auto-generated"},
       .body = mail.body,
       .mail = CurlRequest::MailEnvelope{sender, mail.address},
       .deadline = deadline,
       .uses_proxy = true,
       .keeps_body = false});
  if (reply.error.empty()) return {};
  return {reply.status >= 400 ? fmt::format("SMTP status {}", reply.status) : reply.error, reply.status >= 500};
}

}  // namespace

Delivery deliver(const Notification& notification, const AlertConfig& config, Deadline deadline) {
  return notification.is_mail ? send_mail(notification, config, deadline) : call_webhook(notification, deadline);
}

std::string header_text(std::string_view text) {
  constexpr std::size_t longest_plain = 900;
  // Bytes in an encoded word. Even with the rest of its last UTF-8 character, the word fits on a header line.
  constexpr std::size_t per_word = 15;
  if (is_plain_ascii(text) && text.find("=?") == std::string_view::npos && text.size() <= longest_plain)
    return std::string{text};
  std::string words = "=?utf-8?Q?";
  std::size_t in_word = 0;
  for (const char character : text) {
    const auto byte = static_cast<unsigned char>(character);
    if (in_word++ >= per_word && (byte & 0xc0U) != 0x80) {
      words += "?=\r\n =?utf-8?Q?";
      in_word = 1;
    }
    words += std::isalnum(byte) != 0 ? std::string(1, character) : fmt::format("={:02X}", byte);
  }
  return words + "?=";
}

}  // namespace lanai::alerts
