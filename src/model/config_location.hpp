// Where a rule was set, so that a verdict can point at it.
#pragma once

#include <optional>

#include "base/name.hpp"

namespace lanai {

struct ConfigLocation {
  Name setting;  // as one would write it: "USERCFG[alice] MAXJOB=2,4"
  Name file;     // empty for a setting of the resource manager's, which begins with its name
  int line = 0;

  friend bool operator==(const ConfigLocation&, const ConfigLocation&) = default;
};

template <typename Value>
struct Sourced {
  Value value{};
  ConfigLocation origin;  // empty while the value is the default

  // A setting that has only moved in its file is the same setting.
  friend bool operator==(const Sourced& left, const Sourced& right) { return left.value == right.value; }
};

template <typename Value>
using Maybe = std::optional<Sourced<Value>>;

}  // namespace lanai
