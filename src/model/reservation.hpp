// Standing and administrative reservations: resources, a span of time, and who may use them.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/flag_set.hpp"
#include "base/time.hpp"
#include "model/config_location.hpp"
#include "model/credentials.hpp"
#include "model/resources.hpp"

namespace lanai {

// The numbers of these enums' members are stored, so new ones go at the end.
enum class Affinity : std::uint8_t { positive, neutral, negative };
enum class ReservationFlag : std::uint8_t { by_name, owner_preempts, space_flex, dedicated, preemptee, single_use };

struct AccessEntry {
  enum class Test : std::uint8_t { credential, preemptee, procs, overlap };
  enum class Rule : std::uint8_t { suffices, required, refuses };

  Test test = Test::credential;
  Credential credential;
  Amount most = 0;  // processors, or seconds of overlap
  Rule rule = Rule::suffices;
  Affinity affinity = Affinity::positive;

  friend bool operator==(const AccessEntry&, const AccessEntry&) = default;
};

struct ReservationRules {
  Name name;
  ConfigLocation origin;
  std::vector<AccessEntry> access;
  FlagSet<ReservationFlag> flags;
  std::optional<Credential> owner;
  std::int64_t priority = 0;

  std::vector<std::string> hosts;  // node expressions; none for any node
  std::vector<Name> features;
  Name partition;
  Resources task;    // empty for a whole node
  Amount tasks = 0;  // 0 for some on every one of the hosts
  Amount least_per_node = 0;

  friend bool operator==(const ReservationRules&, const ReservationRules&) = default;
};

// `how` is "by root".
inline ConfigLocation made_by_setres(Name how) { return {how, Name{"setres"}}; }

struct Holding {
  Name node;
  Amount tasks = 1;
  friend bool operator==(const Holding&, const Holding&) = default;
};

// What must be remembered of an administrative reservation, or of one period of a standing one.
struct ReservationRecord {
  std::string key;  // maint.0, or a standing reservation's name
  Window window;
  std::optional<ReservationRules> rules;  // a standing one's are in the Config
  std::vector<Holding> held;
  std::string used_by;    // the job with which a single use began
  bool released = false;  // a standing one, for this period

  friend bool operator==(const ReservationRecord&, const ReservationRecord&) = default;
};
using ReservationRecords = std::vector<ReservationRecord>;

// As it stands at one pass.
struct Reservation {
  std::string id;  // maint.0, dev.1.0
  bool standing = false;
  Window window;
  ReservationRules rules;
  std::vector<Holding> nodes;

  [[nodiscard]] bool is_whole() const { return rules.task.empty(); }
  [[nodiscard]] bool is_managers() const {
    return !standing && rules.origin.file.empty() && !rules.origin.setting.empty();
  }
  [[nodiscard]] bool is_permanent() const { return standing && window.end == end_of_time; }
  [[nodiscard]] std::string key() const { return standing ? rules.name.str() : id; }
  // Jobs name it as showres does, or without the numbers. A standing one's numbers change daily, and so mean nothing.
  [[nodiscard]] bool answers_to(Name name) const {
    const auto own = rules.name.view();
    return name == rules.name || name.view() == id ||
           (standing && name.view().starts_with(own) && name.view().substr(own.size()).starts_with('.'));
  }

  friend bool operator==(const Reservation&, const Reservation&) = default;
};
using Reservations = std::vector<Reservation>;

}  // namespace lanai
