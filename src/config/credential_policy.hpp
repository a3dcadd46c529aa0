// What USERCFG, GROUPCFG, ACCOUNTCFG, CLASSCFG, QOSCFG and SYSCFG say.
#pragma once

#include <cstdint>
#include <optional>
#include <unordered_map>
#include <vector>

#include "base/time.hpp"
#include "model/config_location.hpp"
#include "model/job_constraints.hpp"
#include "model/limit_key.hpp"

namespace lanai {

struct Limit {
  std::optional<Amount> soft;
  Amount hard = unlimited;

  [[nodiscard]] Amount at(LimitLevel level) const {
    return level == LimitLevel::soft ? std::min(soft.value_or(hard), hard) : hard;
  }
};

struct LimitRule {
  Scope scope = Scope::running;
  Measure measure;
  Credential and_also = whole_system;  // without a name, the limit is for each one of that kind
  Maybe<Limit> limit;
};

// Of QOS or partitions.
struct AllowedList {
  enum class Rule : std::uint8_t { adds, ceiling, alone };  // no suffix, & and ^
  std::vector<Name> names;
  Rule rule = Rule::adds;
};

struct ShareTarget {
  enum class Kind : std::uint8_t { target, floor, ceiling, cap, percent_cap };  // no suffix, +, -, ^ and %
  double value = 0;
  Kind kind = Kind::target;

  [[nodiscard]] bool is_cap() const { return kind == Kind::cap || kind == Kind::percent_cap; }
};

// About one name.
struct CredentialPolicy {
  std::vector<LimitRule> limits;
  std::vector<LimitRule> overrides;  // a QOS's, which stand in for the limits of all its jobs' credentials
  Maybe<Seconds> default_walltime;
  Maybe<Seconds> overrun;
  Maybe<AllowedList> qos_list;
  Maybe<Name> default_qos;
  Maybe<AllowedList> partition_list;
  Maybe<Name> default_partition;
  Maybe<Name> default_account;
  Maybe<std::vector<Name>> features;
  std::vector<Sourced<Flags>> flags;
  Maybe<Name> reservation;  // to which Flag::in_reservation confines it
  Maybe<ShareTarget> share_target;
  Maybe<bool> share_exempt;
  Maybe<std::int64_t> priority;
  std::int64_t queue_time_weight = 0;
  std::int64_t expansion_weight = 0;
  double expansion_target = 0;
  Seconds queue_time_target{};
};

class CredentialPolicies {
 public:
  using ByName = std::unordered_map<Credential, CredentialPolicy, OwnHash>;

  CredentialPolicy& edit(Credential who) { return policies_[who]; }
  [[nodiscard]] const ByName& all() const { return policies_; }

  // What is set for exactly this name, which may be nothing.
  [[nodiscard]] const CredentialPolicy& of(Credential who) const {
    const auto entry = policies_.find(who);
    return entry != policies_.end() ? entry->second : blank;
  }

  // Its own setting, or else what [DEFAULT] says. Null for a job that lacks this kind of credential.
  template <typename Value>
  [[nodiscard]] const Sourced<Value>* find(Credential who, Maybe<Value> CredentialPolicy::* field) const {
    if (who.name.empty()) return nullptr;
    for (const auto name : {who.name, default_name}) {
      if (const auto& setting = of({who.kind, name}).*field) return &*setting;
    }
    return nullptr;
  }

 private:
  static inline const CredentialPolicy blank;
  ByName policies_;
};

}  // namespace lanai
