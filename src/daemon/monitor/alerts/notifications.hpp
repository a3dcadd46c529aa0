// A Notification is one mail or webhook call that announces an alert. deliver() makes one attempt to send it; the
// DeliveryQueue decides when to try.
#pragma once

#include "base/os/deadline.hpp"
#include "base/record.hpp"
#include "config/monitor_config.hpp"

namespace lanai::alerts {

struct Notification {
  std::int64_t number = 0;  // rises with each notification
  bool is_mail = false;     // false for a webhook
  std::string address;      // the mail's recipient, or the webhook's URL
  std::string subject;
  std::string body;  // the mail's text, or the webhook's JSON
  Instant made;

  LANAI_FIELDS(number, is_mail, address, subject, body, made)
};

// The result of one attempt.
struct Delivery {
  std::string fault;      // empty if the notification was delivered
  bool is_final = false;  // the server refused it for good, so there is no point in trying again
};

// Blocks until the server answers or the deadline passes.
Delivery deliver(const Notification& notification, const AlertConfig& config, Deadline deadline);
// Encodes text as the value of a mail header: unchanged if that is safe, and otherwise as RFC 2047 encoded words.
std::string header_text(std::string_view text);

}  // namespace lanai::alerts
