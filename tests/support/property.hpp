// Seeded random tests. RapidCheck shrinks a failure before it reports it.
#pragma once

#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <random>
#include <sstream>
#include <string>
#include <vector>

#include "base/os/host.hpp"
#include "base/text.hpp"

namespace lanai::test {

inline int pick(int least, int most) { return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange(least, most + 1)); }
inline std::string one_of(const std::vector<std::string>& choices) { return *rc::gen::elementOf(choices); }

// LANAI_PROPERTY_SEED, or else a new one for each run of the tests. A failure names it.
inline std::uint64_t property_seed() {
  static const auto seed =
      static_cast<std::uint64_t>(parse_integer(environment("LANAI_PROPERTY_SEED")).value_or(std::random_device{}()));
  return seed;
}

inline void check_property(int runs, const auto& property) {
  rc::detail::TestParams parameters;
  parameters.seed = property_seed();
  parameters.maxSuccess = runs;
  const auto result = rc::detail::checkTestable(property, rc::detail::TestMetadata{}, parameters);
  std::ostringstream report;
  rc::detail::printResultMessage(result, report);
  EXPECT_TRUE(result.template is<rc::detail::SuccessResult>())
      << report.str() << "\nTo repeat it: LANAI_PROPERTY_SEED=" << parameters.seed;
}

}  // namespace lanai::test
