// What a site sets of the history, its archive, the web pages and the alerts.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/time.hpp"
#include "model/config_location.hpp"

namespace lanai {

struct HistoryConfig {
  Seconds keep_samples = std::chrono::days{14};
  Seconds keep_jobs = std::chrono::days{400};  // and all events
  Seconds keep_summaries = std::chrono::days{3650};
  // Between samples; 0 takes none.
  Seconds queue_interval{60};
  Seconds node_interval{900};
  Seconds job_interval{300};
};

// A MariaDB or MySQL server.
struct ArchiveConfig {
  Sourced<std::string> name;  // empty if there is none
  std::string host = "localhost";
  std::uint16_t port = 3306;
  std::string socket;  // in place of those two
  std::string database = "lanai";
  std::string table = "lanai_jobs";
  std::string user = "lanai";
  std::map<std::string, std::string> passwords;  // by name
  Seconds timeout{10};

  [[nodiscard]] bool is_on() const { return !name.value.empty(); }
  friend bool operator==(const ArchiveConfig&, const ArchiveConfig&) = default;
};

struct WebConfig {
  std::string address;
  std::uint16_t port = 0;  // 0 serves nothing
  bool job_metrics = false;
  bool node_metrics = false;
  bool is_open = false;  // the dashboard shows what ADMIN3 may see
  Seconds least_refresh{10};
  Seconds widest_zoom = std::chrono::days{14};
  std::int64_t most_rows = 100'000;
  std::vector<std::string> host_trims;
};

// What it leaves unset comes from ALERTCFG[DEFAULT], and then from its condition.
struct AlertRule {
  std::string name;
  ConfigLocation origin;
  std::string when;                           // a condition's word, or a metric's name
  std::map<std::string, std::string> labels;  // that a figure must have
  std::optional<double> above;
  std::optional<double> below;
  std::optional<Seconds> lasting;
  std::optional<std::string> program;
  std::optional<std::string> webhook;
  std::optional<std::vector<std::string>> mail;
  std::optional<std::string> subject;
  std::optional<std::string> text;
};

struct AlertConfig {
  std::vector<AlertRule> rules;
  Seconds interval{30};
  std::string mail_server = "smtp://localhost";
  std::string mail_from;  // empty for lanai@ this host
};

struct MonitorConfig {
  HistoryConfig history;
  ArchiveConfig archive;
  WebConfig web;
  AlertConfig alerts;
  Seconds perfmon_period{};       // 0 leaves it off until it is started
  std::int64_t most_queries = 0;  // at once; 0 for no bound
};

}  // namespace lanai
