// The rules that a site has set in its resource manager, and that the resource manager leaves to the scheduler.
#pragma once

#include <optional>
#include <vector>

#include "base/time.hpp"
#include "model/config_location.hpp"
#include "model/limit_key.hpp"

namespace lanai {

// A limit on what may run at once, such as OpenPBS's max_run or TORQUE's max_user_run.
struct RunLimit {
  enum class Per : std::uint8_t { all, user, group, project };

  Per per = Per::all;
  Name name;   // the user, group or project; empty for each one that has no limit of its own
  Name queue;  // empty for the whole server
  Measure measure;
  Amount most = 0;
  ConfigLocation origin;
  friend bool operator==(const RunLimit&, const RunLimit&) = default;
};

// A setting of the resource manager that Lanai does not apply.
struct UnappliedRule {
  enum class Kind : std::uint8_t {
    restriction,  // blocks the jobs that it covers, until ACCEPTUNAPPLIED names it
    preference,   // is only reported
    unknown,      // is missing from the adapter's table, and is only reported
  };

  Kind kind = Kind::restriction;
  Name name;              // as ACCEPTUNAPPLIED takes it: queue.node_group_key
  ConfigLocation origin;  // its `setting` is a clause: "queue workq has node_group_key = rack"
  // A restriction covers every job, on every node, except as these narrow it.
  Name queue;
  bool only_listed_jobs = false;  // those whose JobConstraints::subject_to has its name
  std::optional<Window> period;   // the jobs that would run at some time in it
  std::vector<Name> nodes;        // the jobs may still run on other nodes
  friend bool operator==(const UnappliedRule&, const UnappliedRule&) = default;
};

struct ServerRules {
  bool scheduling = true;          // false: no job may be started
  bool hides_others_jobs = false;  // from users who are not administrators
  std::vector<RunLimit> limits;
  std::vector<UnappliedRule> unapplied;
  friend bool operator==(const ServerRules&, const ServerRules&) = default;
};

}  // namespace lanai
