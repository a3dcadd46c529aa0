// The parts of the table of applied parameters, and what their readers share.
#pragma once

#include <vector>

#include "config/parameters/parameters.hpp"
#include "config/value.hpp"

namespace lanai {

// Far above any real setting, and small enough to add and multiply safely.
inline constexpr std::int64_t max_weight = 1'000'000'000'000;
inline constexpr std::int64_t max_count = 1'000'000'000;

// From USER, USERCFG, USERLIST and the like. Any other word is the system.
CredentialKind kind_named_by(std::string_view word);
// The one that the line is about.
CredentialPolicy& credential(Config& config, const Value& value);

std::vector<Parameter> daemon_parameters();
std::vector<Parameter> manager_parameters();
std::vector<Parameter> bank_parameters();
std::vector<Parameter> priority_parameters();
std::vector<Parameter> fairshare_parameters();
std::vector<Parameter> limit_parameters();
std::vector<Parameter> access_parameters();
std::vector<Parameter> order_parameters();
std::vector<Parameter> intervention_parameters();
std::vector<Parameter> node_parameters();
std::vector<Parameter> reservation_parameters();
std::vector<Parameter> prediction_parameters();
std::vector<Parameter> monitor_parameters();
std::vector<Parameter> alert_parameters();
std::vector<Parameter> simulation_parameters();

// These follow the last line.
void finish_managers(Config& config, Diagnostics& diagnostics);
void finish_bank(AmConfig& bank, Diagnostics& diagnostics);
void finish_priorities(Config& config, Diagnostics& diagnostics);
void finish_preemption(Config& config);
void check_predictions(const Config& config, Diagnostics& diagnostics);
void finish_nodes(NodeConfig& nodes);
void finish_alerts(AlertConfig& alerts, Diagnostics& diagnostics);
void check_reservations(const Config& config, Diagnostics& diagnostics);

}  // namespace lanai
