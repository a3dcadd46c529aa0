// Mail and webhooks: kept in the history until they are delivered, and their delivery.
#pragma once

#include "base/os/socket.hpp"
#include "config/monitor_config.hpp"
#include "storage/sqlite.hpp"

namespace lanai::alerts {

struct Notification {
  std::int64_t number = 0;
  bool is_mail = false;
  std::string address;  // a URL, for a webhook
  std::string subject;
  std::string body;
  Instant made;
};

void keep_letter(const sqlite::Database& database, const Notification& letter);
void drop_letter(const sqlite::Database& database, std::int64_t number);
// The oldest for each address, so that a clearing never overtakes its alarm.
std::vector<Notification> next_letters(const sqlite::Database& database);

struct Delivery {
  std::string fault;      // empty if it has arrived
  bool is_final = false;  // it was refused, and would be again
};

Delivery deliver(const Notification& letter, const AlertConfig& config, Deadline deadline);
// As a header's value: plain where that is safe, and else in the encoded words of RFC 2047.
std::string header_text(std::string_view text);

}  // namespace lanai::alerts
