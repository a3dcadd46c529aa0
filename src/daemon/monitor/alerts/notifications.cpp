#include "daemon/monitor/alerts/notifications.hpp"

#include <fmt/chrono.h>
#include <poll.h>

#include <array>

#include "base/os/curl_lines.hpp"
#include "base/os/host.hpp"
#include "base/text.hpp"

namespace lanai::alerts {
namespace {

std::size_t discard(char* /*unused*/, std::size_t size, std::size_t count, void* /*unused*/) { return size * count; }

int is_stopped(void* stop, curl_off_t /*unused*/, curl_off_t /*unused*/, curl_off_t /*unused*/, curl_off_t /*unused*/) {
  pollfd flag{static_cast<const StopFlag*>(stop)->descriptor(), POLLIN, 0};
  return ::poll(&flag, 1, 0) > 0 ? 1 : 0;
}

// The fault, if any, and the last status that the server gave. No fault quotes the URL, which may be a secret.
std::pair<std::string, long> transfer(CURL* curl, const std::string& url, Deadline deadline) {
  const auto time_left = std::chrono::ceil<std::chrono::milliseconds>(deadline.at - SteadyClock::now());
  curl_easy_setopt(curl, CURLOPT_URL, url.c_str());
  curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
  curl_easy_setopt(curl, CURLOPT_TIMEOUT_MS, std::max<long>(time_left.count(), 1));
  curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, discard);
  curl_easy_setopt(curl, CURLOPT_XFERINFOFUNCTION, is_stopped);
  curl_easy_setopt(curl, CURLOPT_XFERINFODATA, deadline.stop);
  curl_easy_setopt(curl, CURLOPT_NOPROGRESS, deadline.stop == nullptr ? 1L : 0L);
  const auto result = curl_easy_perform(curl);
  long status = 0;
  curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &status);
  return {result == CURLE_OK ? "" : curl_easy_strerror(result), status};
}

Delivery post(CURL* curl, const Notification& letter, Deadline deadline) {
  const CurlLines headers{"Content-Type: application/json", "Expect:"};
  curl_easy_setopt(curl, CURLOPT_HTTPHEADER, headers.get());
  curl_easy_setopt(curl, CURLOPT_POSTFIELDS, letter.body.c_str());
  auto [fault, status] = transfer(curl, letter.address, deadline);
  if (!fault.empty() || status / 100 == 2) return {std::move(fault)};
  return {fmt::format("HTTP status {}", status), status < 500 && status != 408 && status != 429};
}

Delivery mail(CURL* curl, const Notification& letter, const AlertConfig& config, Deadline deadline) {
  const auto host = local_host_name();
  const auto sender = config.mail_from.empty() ? "lanai@" + host : config.mail_from;
  const CurlLines recipients{"<" + letter.address + ">"};
  const CurlLines headers{fmt::format("Date: {:%a, %d %b %Y %H:%M:%S} +0000", fmt::gmtime(to_epoch(letter.made))),
                          "From: " + sender,
                          "To: " + letter.address,
                          "Subject: " + header_text(letter.subject),
                          fmt::format("Message-ID: <lanai.{}.{}@{}>", to_epoch(letter.made), letter.number, host),
                          "Auto-Submitted: auto-generated"};
  const std::unique_ptr<curl_mime, void (*)(curl_mime*)> message{curl_mime_init(curl), curl_mime_free};
  auto* const part = curl_mime_addpart(message.get());
  curl_mime_data(part, letter.body.data(), letter.body.size());
  curl_mime_type(part, "text/plain; charset=utf-8");
  curl_mime_encoder(part, "quoted-printable");
  curl_easy_setopt(curl, CURLOPT_MAIL_FROM, ("<" + sender + ">").c_str());
  curl_easy_setopt(curl, CURLOPT_MAIL_RCPT, recipients.get());
  curl_easy_setopt(curl, CURLOPT_HTTPHEADER, headers.get());
  curl_easy_setopt(curl, CURLOPT_MIMEPOST, message.get());
  const auto [fault, status] = transfer(curl, config.mail_server + "/" + host, deadline);
  if (fault.empty()) return {};
  return {status >= 400 ? fmt::format("SMTP status {}", status) : fault, status >= 500};
}

}  // namespace

void keep_letter(const sqlite::Database& database, const Notification& letter) {
  sqlite::Statement{database, "INSERT INTO letters VALUES (NULL, ?, ?, ?, ?, ?)"}.run(
      letter.is_mail, letter.address, letter.subject, letter.body, letter.made);
}

void drop_letter(const sqlite::Database& database, std::int64_t number) {
  sqlite::Statement{database, "DELETE FROM letters WHERE number = ?"}.run(number);
}

std::vector<Notification> next_letters(const sqlite::Database& database) {
  sqlite::Statement rows{
      database, "SELECT * FROM letters WHERE number IN (SELECT min(number) FROM letters GROUP BY is_mail, address)"};
  std::vector<Notification> letters;
  for (Notification each; rows.read(each.number, each.is_mail, each.address, each.subject, each.body, each.made);)
    letters.push_back(each);
  return letters;
}

Delivery deliver(const Notification& letter, const AlertConfig& config, Deadline deadline) {
  const std::unique_ptr<CURL, void (*)(CURL*)> curl{curl_easy_init(), curl_easy_cleanup};
  return letter.is_mail ? mail(curl.get(), letter, config, deadline) : post(curl.get(), letter, deadline);
}

std::string header_text(std::string_view text) {
  constexpr std::size_t longest_plain = 900;
  constexpr std::size_t per_word = 15;  // bytes, so that with the rest of its last character it fits a line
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
