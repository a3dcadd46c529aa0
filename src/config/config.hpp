// A site's maui.cfg as plain values. Every default is written here or in the headers below, and only there.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <unordered_set>
#include <vector>

#include "base/contains.hpp"
#include "config/am_config.hpp"
#include "config/credential_policy.hpp"
#include "config/monitor_config.hpp"
#include "config/node_policy.hpp"
#include "config/priority_config.hpp"
#include "config/setting.hpp"
#include "model/intervention.hpp"
#include "model/manager_config.hpp"
#include "model/reservation.hpp"
#include "model/server_rules.hpp"

namespace lanai {

struct StandingReservation {
  enum class Period : std::uint8_t { day, week, infinity };

  ReservationRules rules;
  Period period = Period::day;
  std::int64_t depth = 2;
  std::array<bool, 7> days{true, true, true, true, true, true, true};  // from Sunday
  // From the period's first midnight. An end that is not after the start lies in the next period.
  Seconds start_of_day{};
  Seconds end_of_day{};
  Seconds start_of_week{};
  Seconds end_of_week{};
};

enum class ServerMode : std::uint8_t { normal, test, simulation, unsupported };
enum class BackfillPolicy : std::uint8_t { none, first_fit, best_fit, greedy, preempt, adaptive };
enum class BackfillOrder : std::uint8_t { queue, duration };
enum class BackfillMetric : std::uint8_t { procs, seconds, proc_seconds, nodes };
enum class ReservationPolicy : std::uint8_t { current_highest, highest, never };
enum class Threshold : std::uint8_t { none, bypasses, queue_time, expansion };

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

struct RemoteConfig {
  std::string munge_socket;  // empty for the usual one
  Sourced<bool> anonymous_queries;

  friend bool operator==(const RemoteConfig&, const RemoteConfig&) = default;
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
  BackfillOrder order = BackfillOrder::queue;  // under PREEMPT
  Sourced<Amount> chunk_size;
  Seconds chunk_duration{};
  Sourced<std::optional<Seconds>> wait_bound;  // under ADAPTIVE; none lets it follow the site

  [[nodiscard]] bool gathers_chunks() const {
    return policy.value == BackfillPolicy::first_fit && chunk_size.value > 0 && chunk_duration > Seconds{0};
  }
};

// How many jobs of some QOS may have a reservation.
struct Bucket {
  std::int64_t number = 0;
  Sourced<std::int64_t> depth;
  Maybe<std::vector<Name>> qos;  // none for all that no other bucket names
};

// One word of RESOURCELIMITPOLICY.
struct UseLimit {
  Name resource;
  JobAction act = JobAction::requeue;
  Seconds grace{};
  bool only_if_others_wait = false;
  ConfigLocation origin;
};

struct EnforcementConfig {
  Sourced<Seconds> overrun{Seconds{600}, {}};  // `forever` never cancels
  Maybe<Seconds> max_start_time;
  std::vector<UseLimit> use_limits;
  Seconds least_suspension{};
};

struct ProgramConfig {
  std::string folder = "tools";
  std::string notification;
  std::string feedback;
  Seconds timeout{30};
};

struct Config {
  Sourced<ServerMode> mode;
  Sourced<std::string> server_host;
  std::uint16_t server_port = 40559;
  RemoteConfig remote;
  std::int64_t request_rate = 500;  // of each caller, in a second; 0 for no bound
  std::string lock_file = "maui.pid";
  std::string checkpoint_file = "maui.ck";
  std::string statistics_folder = "stats";
  Seconds record_lifetime{300'000};
  Seconds client_timeout{30};
  std::array<std::vector<std::string>, 3> admins;  // ADMIN1 to ADMIN3
  std::vector<std::string> admin_hosts{"ALL"};
  bool unanchored_job_patterns = false;
  bool shows_nodes = false;  // in showq, in place of processors
  LogConfig log;
  MonitorConfig monitor;
  SimulationConfig simulation;

  std::vector<ManagerConfig> managers = std::vector<ManagerConfig>(1);  // never empty
  Seconds poll_interval{60};
  std::int64_t node_poll_frequency = 0;
  Seconds aggregation_time{0};
  std::unordered_set<Name> accepted_rules;  // ACCEPTUNAPPLIED
  AmConfig bank;

  PriorityConfig priority;
  FairshareConfig fairshare;
  DeferralConfig deferral;
  BackfillConfig backfill;
  Sourced<ReservationPolicy> reservation_policy;
  std::vector<Bucket> buckets{{.depth = {1, {}}}};  // by number
  Sourced<Threshold> threshold;
  std::int64_t threshold_value = 0;
  Sourced<std::optional<JobAction>> preemption{JobAction::requeue, {}};
  Maybe<JobAction> preemption_without_rerun;  // for a job that PREEMPTPOLICY would requeue, and that is not rerunnable
  std::optional<ConfigLocation> preemptor_line;  // the first that has the flag PREEMPTOR or OWNERPREEMPT
  EnforcementConfig enforcement;
  ProgramConfig programs;

  NodeConfig nodes;
  Sourced<bool> exact_node;
  Sourced<bool> exact_proc;
  Sourced<bool> multi_part_jobs;
  bool anchored_node_expressions = true;

  Maybe<Amount> max_procs_per_job;
  Maybe<Seconds> max_walltime;
  Maybe<Amount> max_proc_seconds_per_job;
  CredentialPolicies credentials;
  std::unordered_set<Name> known_qos{default_name};
  std::vector<StandingReservation> standing_reservations;
  bool anyone_reserves = false;

  std::vector<Setting> written;   // all that it was made from
  std::vector<Setting> in_force;  // those that were applied, in that order and under their modern names

  [[nodiscard]] bool makes_reservations() const {
    return backfill.policy.value != BackfillPolicy::none && backfill.policy.value != BackfillPolicy::preempt &&
           reservation_policy.value != ReservationPolicy::never;
  }
  // The line that lets jobs preempt others. Null if none does.
  [[nodiscard]] const ConfigLocation* preemption_rule() const {
    if (!preemption.origin.file.empty()) return &preemption.origin;
    if (backfill.policy.value == BackfillPolicy::preempt) return &backfill.policy.origin;
    return preemptor_line ? &*preemptor_line : nullptr;
  }
  // Whether a preemptee that is not rerunnable could never be preempted.
  [[nodiscard]] bool preempts_only_by_requeue() const {
    return preemption.value == JobAction::requeue && !preemption_without_rerun && preemption_rule() != nullptr;
  }
  [[nodiscard]] bool blocks_for(const UnappliedRule& rule) const {
    return rule.kind == UnappliedRule::Kind::restriction && !accepted_rules.contains(rule.name);
  }
  [[nodiscard]] bool is_adaptive() const { return backfill.policy.value == BackfillPolicy::adaptive; }
  [[nodiscard]] bool acts_on_predictions() const { return is_adaptive() || priority[Factor::brevity].weight != 0; }
  [[nodiscard]] bool acts_on_bypasses() const {
    return priority[Factor::bypasses].weight != 0 || threshold.value == Threshold::bypasses;
  }
  // Its place among the managers.
  [[nodiscard]] std::size_t manager_of(std::string_view job_id) const {
    for (std::size_t place = 1; place < managers.size(); ++place) {
      if (job_id.substr(0, job_id.find(':')) == managers[place].tag.view() && job_id != managers[place].tag.view())
        return place;
    }
    return 0;
  }
  [[nodiscard]] const ManagerConfig& tagged(Name tag) const {
    const auto found = std::ranges::find(managers, tag, &ManagerConfig::tag);
    return found != managers.end() ? *found : managers.front();
  }
  // Whether the dashboard and the metrics show what ADMIN3 may see.
  [[nodiscard]] bool opens_web_to_all() const {
    return monitor.web.is_open || std::ranges::any_of(admins, [](const auto& names) { return contains(names, "ALL"); });
  }
  [[nodiscard]] bool is_demo() const {
    return std::ranges::all_of(managers, [](const ManagerConfig& each) { return each.type.value == "SIM"; });
  }
};

}  // namespace lanai
