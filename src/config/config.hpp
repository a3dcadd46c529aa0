// A site's maui.cfg as plain values. Every default is written here, and only here.
#pragma once

#include <array>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "base/time.hpp"
#include "model/manager_config.hpp"
#include "model/origin.hpp"
#include "model/verdict.hpp"

namespace lanai {

inline const Name default_name{"DEFAULT"};
inline constexpr Amount unlimited = std::numeric_limits<Amount>::max();

template <typename Value>
using Maybe = std::optional<Sourced<Value>>;

struct Limit {
  std::optional<Amount> soft;
  Amount hard = unlimited;

  [[nodiscard]] Amount at(LimitLevel level) const {
    return level == LimitLevel::soft ? std::min(soft.value_or(hard), hard) : hard;
  }
};

struct QosList {
  enum class Rule : std::uint8_t { adds, ceiling, alone };  // no suffix, & and ^
  std::vector<Name> names;
  Rule rule = Rule::adds;
};

// What USERCFG, GROUPCFG, ACCOUNTCFG, CLASSCFG, QOSCFG or SYSCFG says about one name.
struct CredentialPolicy {
  Maybe<Limit> max_jobs;
  Maybe<Limit> max_procs;
  Maybe<Limit> max_jobs_per_user;
  Maybe<Limit> max_procs_per_user;
  Maybe<Amount> max_nodes_per_job;
  Maybe<Amount> max_procs_per_job;
  Maybe<Seconds> max_walltime;
  Maybe<Seconds> default_walltime;
  Maybe<QosList> qos_list;
  Maybe<Name> default_qos;
};

class CredentialPolicies {
 public:
  CredentialPolicy& of(CredentialKind kind, Name who) { return by_kind_.at(static_cast<std::size_t>(kind))[who]; }

  // What is set for exactly this name, or null.
  template <typename Value>
  [[nodiscard]] const Sourced<Value>* own(CredentialKind kind, Name who, Maybe<Value> CredentialPolicy::* field) const {
    const auto& policies = by_kind_.at(static_cast<std::size_t>(kind));
    const auto entry = policies.find(who);
    if (entry == policies.end()) return nullptr;
    const auto& setting = entry->second.*field;
    return setting ? &*setting : nullptr;
  }

  // Its own, or else what [DEFAULT] says. Null for a job that lacks this kind of credential.
  template <typename Value>
  [[nodiscard]] const Sourced<Value>* find(CredentialKind kind, Name who,
                                           Maybe<Value> CredentialPolicy::* field) const {
    if (who.empty()) return nullptr;
    const auto* setting = own(kind, who, field);
    return setting != nullptr ? setting : own(kind, default_name, field);
  }

 private:
  std::array<std::unordered_map<Name, CredentialPolicy>, credential_kinds.size()> by_kind_;
};

// Whole nodes, kept for good for the jobs that its lists admit.
struct StandingReservation {
  Name name;
  Sourced<std::vector<std::string>> hosts;  // node expressions
  std::vector<std::pair<CredentialKind, Name>> admits;
};

enum class ServerMode : std::uint8_t { normal, test, simulation, unsupported };
enum class BackfillPolicy : std::uint8_t { none, first_fit, best_fit, greedy };
enum class BackfillMetric : std::uint8_t { procs, seconds, proc_seconds, nodes };
enum class ReservationPolicy : std::uint8_t { current_highest, highest, never };
enum class NodeOrder : std::uint8_t { last_available, first_available, min_resource };
enum class Accrual : std::uint8_t { always, queue_policy, full_policy };

// As recorded, or so as to keep a backlog of so many jobs or processor-seconds.
enum class Arrivals : std::uint8_t { as_recorded, by_jobs, by_proc_seconds };

struct SimulationConfig {
  std::optional<std::string> workload_file;
  std::optional<std::string> resource_file;
  std::optional<Arrivals> arrivals;
  std::int64_t depth = 16;
};

struct LogConfig {
  std::string directory = "log";
  std::string file = "maui.log";
  std::int64_t level = 0;
  std::int64_t max_bytes = 1'000'000;
  std::int64_t roll_depth = 1;
};

struct PriorityConfig {
  std::int64_t service_weight = 1;
  std::int64_t service_cap = 0;
  Sourced<std::int64_t> queue_time_weight{1, {}};
  std::int64_t queue_time_cap = 0;
  bool allow_negative = false;
  Sourced<bool> reject_negative;
  Accrual accrual = Accrual::queue_policy;
};

struct DeferralConfig {
  Sourced<Seconds> time{std::chrono::hours{1}, {}};
  Sourced<std::int64_t> count{24, {}};
  std::int64_t start_count = 1;
};

struct BackfillConfig {
  Sourced<BackfillPolicy> policy{BackfillPolicy::first_fit, {}};
  BackfillMetric metric = BackfillMetric::procs;
  Sourced<std::int64_t> depth;  // 0 for all
  std::int64_t max_schedules = 10'000;
};

struct Config {
  Sourced<ServerMode> mode;
  Sourced<std::string> server_host;
  std::uint16_t server_port = 40559;  // Maui's, by which it is noticed
  std::string lock_file = "maui.pid";
  std::string checkpoint_file = "maui.ck";
  Seconds record_lifetime{300'000};
  Seconds client_timeout{30};
  std::array<std::vector<std::string>, 3> admins;  // ADMIN1 to ADMIN3
  bool unanchored_job_patterns = false;
  LogConfig log;
  SimulationConfig simulation;

  std::vector<ManagerConfig> managers;
  Seconds poll_interval{60};
  std::int64_t node_poll_frequency = 0;
  Seconds aggregation_time{0};

  PriorityConfig priority;
  DeferralConfig deferral;
  BackfillConfig backfill;
  Sourced<ReservationPolicy> reservation_policy;
  Sourced<std::int64_t> reservation_depth{1, {}};

  NodeOrder node_order = NodeOrder::last_available;
  Sourced<bool> exact_node;
  Sourced<bool> exact_proc;
  Sourced<bool> single_job_nodes;
  Sourced<bool> multi_part_jobs;
  bool anchored_node_expressions = true;

  Maybe<Amount> max_procs_per_job;
  Maybe<Seconds> max_walltime;
  Maybe<Amount> max_proc_seconds_per_job;
  CredentialPolicies credentials;
  std::unordered_set<Name> known_qos{default_name};
  std::vector<StandingReservation> standing_reservations;

  // Only the first is used.
  [[nodiscard]] ManagerConfig manager() const { return managers.empty() ? ManagerConfig{} : managers.front(); }
};

}  // namespace lanai
