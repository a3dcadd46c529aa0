// What a credential grants its jobs: QOS, partitions, an account, and flags.
#include <algorithm>
#include <array>

#include "base/text.hpp"
#include "config/parameters/readers.hpp"

namespace lanai {
namespace {

constexpr std::string_view flag_separators = ",:|+; ";

AllowedList read_list(const Value& value) {
  AllowedList list;
  std::string_view text = value.setting().value;
  if (text.ends_with('&') || text.ends_with('^')) {
    list.rule = text.ends_with('&') ? AllowedList::Rule::ceiling : AllowedList::Rule::alone;
    text.remove_suffix(1);
  }
  for (const auto name : split(text, ",:|")) list.names.emplace_back(name);
  return list;
}

void read_qos_list(Config& config, Value& value) {
  auto list = read_list(value);
  config.known_qos.insert(list.names.begin(), list.names.end());
  credential(config, value).qos_list = value.sourced(std::move(list));
}

void read_default_qos(Config& config, Value& value) {
  const Name qos{value.word()};
  credential(config, value).default_qos = value.sourced(qos);
  config.known_qos.insert(qos);
}

constexpr std::array<std::pair<std::string_view, Flag>, 15> flag_words{{
    {"PREEMPTOR", Flag::preemptor},
    {"PREEMPTEE", Flag::preemptee},
    {"PREEMPTSPV", Flag::preemptee_over_soft_limit},
    {"RESTARTABLE", Flag::restartable},
    {"DEDICATED", Flag::dedicated},
    {"DEDICATEDNODE", Flag::dedicated},
    {"NASINGLEJOB", Flag::dedicated},
    {"USERESERVED", Flag::in_reservation},
    {"ADVRES", Flag::in_reservation},
    {"SPAN", Flag::span},
    {"NOQUEUE", Flag::no_queue},
    {"NOBF", Flag::no_backfill},
    {"NORESERVATION", Flag::no_reservation},
    {"RESERVEALWAYS", Flag::always_reserved},
    {"IGNHOSTLIST", Flag::ignore_hosts},
}};

// The flags that are overrides without a limit. Each names itself, and the flags that include it.
struct Lifting {
  std::string_view words;
  Scope scope;
  Quantity what;
};
constexpr std::array<Lifting, 8> liftings{{
    {"IGNJOBPERUSER IGNUSER IGNALL", Scope::running, Quantity::jobs},
    {"IGNPROCPERUSER IGNUSER IGNALL", Scope::running, Quantity::procs},
    {"IGNNODEPERUSER IGNUSER IGNALL", Scope::running, Quantity::nodes},
    {"IGNPSPERUSER IGNUSER IGNALL", Scope::running, Quantity::proc_seconds},
    {"IGNJOBQUEUEDPERUSER IGNUSER IGNALL", Scope::waiting, Quantity::jobs},
    {"IGNSYSMAXPROC IGNSYSTEM IGNALL", Scope::one_job, Quantity::procs},
    {"IGNSYSMAXTIME IGNSYSTEM IGNALL", Scope::one_job, Quantity::walltime},
    {"IGNSYSMAXPS IGNSYSTEM IGNALL", Scope::one_job, Quantity::proc_seconds},
}};

// Returns whether the word is such a flag.
bool lift_limits(const std::string& word, CredentialPolicy& policy, const Value& value) {
  const auto before = policy.overrides.size();
  for (const auto& [words, scope, what] : liftings) {
    if (std::ranges::count(split(words), word) == 0) continue;
    policy.overrides.push_back({.scope = scope, .measure = {what}, .limit = value.sourced(Limit{})});
  }
  if (word.starts_with("IGNSYS")) value.report(Severity::note, word + " lifts bounds on one job, and no other limit");
  return policy.overrides.size() > before;
}

void read_flags(Config& config, Value& value) {
  // All of them either grant something or expose jobs to preemption.
  value.require_mauis_spelling(cut(value.setting().value, ":").first);
  auto& policy = credential(config, value);
  Flags flags;
  for (const auto piece : split(value.setting().value, flag_separators)) {
    const std::string word{piece};
    if (const auto* const known = std::ranges::find(flag_words, word, [](const auto& each) { return each.first; });
        known != flag_words.end()) {
      flags.add(known->second);
      if (known->second == Flag::no_reservation)
        value.report(Severity::note, "NORESERVATION works; in Maui it did not");
    } else if (flags.has(Flag::in_reservation) && value.setting().value.ends_with(":" + word)) {
      policy.reservation = value.sourced(Name{word});
    } else if (value.setting().name != "QOSCFG" || !lift_limits(word, policy, value)) {
      value.report(Severity::warning, fmt::format("the flag '{}' has no effect", word));
    }
  }
  policy.flags.push_back(value.sourced(flags));
}

}  // namespace

CredentialKind kind_named_by(std::string_view word) {
  if (word.starts_with("USER")) return CredentialKind::user;
  if (word.starts_with("GROUP")) return CredentialKind::group;
  if (word.starts_with("ACCOUNT")) return CredentialKind::account;
  if (word.starts_with("CLASS")) return CredentialKind::queue;
  return word.starts_with("QOS") ? CredentialKind::qos : CredentialKind::system;
}

CredentialPolicy& credential(Config& config, const Value& value) {
  const auto kind = kind_named_by(value.setting().name);
  if (kind == CredentialKind::system) return config.credentials.edit(whole_system);
  const auto& name = value.setting().index;
  if (name.empty()) value.refuse(Severity::warning, "has no effect without a [name] or [DEFAULT]");
  if (name != "DEFAULT" && upper(name) == "DEFAULT" && kind != CredentialKind::queue) {
    value.report(Severity::warning,
                 fmt::format("'{}' is one name, as in Maui; for all the others, write DEFAULT", name));
  }
  if (name.find_first_of(", *") != std::string::npos) {
    value.report(Severity::warning, fmt::format("'{}' is one name, as in Maui; write a line for each", name));
  }
  return config.credentials.edit({kind, Name{name}});
}

std::vector<Parameter> access_parameters() {
  using enum Support;
  constexpr std::string_view all_but_qos = "USERCFG GROUPCFG ACCOUNTCFG CLASSCFG SYSCFG";
  return {
      {all_but_qos, "QLIST", applied, read_qos_list,
       "The QOS that may be asked for. A final `&` makes the list a ceiling; `^` makes it the only one.", true},
      {all_but_qos, "QDEF", applied, read_default_qos, "The QOS of a job that asks for none.", true},
      {credential_families, "PLIST", applied,
       [](Config& c, Value& v) { credential(c, v).partition_list = v.sourced(read_list(v)); },
       "The partitions that may be used, as for QLIST. All may be, until `SYSCFG[base] PLIST=` says otherwise.", true},
      {credential_families, "PDEF", applied,
       [](Config& c, Value& v) { credential(c, v).default_partition = v.sourced(Name{v.word()}); },
       "The partition that is tried first.", true},
      {"USERCFG GROUPCFG CLASSCFG", "ADEF", applied,
       [](Config& c, Value& v) { credential(c, v).default_account = v.sourced(Name{v.word()}); },
       "The account of a job that names none.", true},
      {"CLASSCFG", "DEFAULT.FEATURES", applied,
       [](Config& c, Value& v) { credential(c, v).features = v.sourced(v.names()); },
       "Features that all its jobs' nodes must have."},
      {credential_families, "JOBFLAGS", applied, read_flags,
       "Any of PREEMPTOR, PREEMPTEE, PREEMPTSPV, RESTARTABLE, DEDICATED, DEDICATEDNODE, USERESERVED or ADVRES (with "
       "`:name`), SPAN, NOQUEUE, NOBF, NORESERVATION, RESERVEALWAYS and IGNHOSTLIST."},
      {"QOSCFG", "QFLAGS", applied, read_flags,
       "The same, and those that lift limits: IGNJOBPERUSER, IGNPROCPERUSER, IGNNODEPERUSER, IGNPSPERUSER, "
       "IGNJOBQUEUEDPERUSER or IGNUSER for all five; IGNSYSMAXPROC, IGNSYSMAXTIME, IGNSYSMAXPS or IGNSYSTEM; IGNALL."},
  };
}

}  // namespace lanai
