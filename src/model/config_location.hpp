// Where a setting came from. The configuration keeps this with each limit and policy, so that the explanation of a
// blocked job can name the line that blocks it.
#pragma once

#include <optional>

#include "base/name.hpp"
#include "base/record.hpp"

namespace lanai {

struct ConfigLocation {
  Name setting;  // the setting as written: "USERCFG[alice] MAXJOB=2,4"
  Name file;     // empty if the setting is the resource manager's; `setting` then begins with that product's name
  int line = 0;  // from 1; 0 if there is no line

  LANAI_FIELDS(setting, file, line)

  friend bool operator==(const ConfigLocation&, const ConfigLocation&) = default;
};

// A configured value, with the place where it was set.
template <typename Value>
struct Sourced {
  Value value{};
  ConfigLocation origin;  // empty while the value is the default

  // Ignores the origin: a setting that has only moved in its file is the same setting.
  friend bool operator==(const Sourced& left, const Sourced& right) { return left.value == right.value; }
};

// A setting that has no default. Nullopt if it is not configured.
template <typename Value>
using Maybe = std::optional<Sourced<Value>>;

}  // namespace lanai
