// Words the allocation manager's refusal to fund a job, for checkjob, the job's pending reason and the log. The
// allocation manager is the outside service, such as Gold, that keeps the accounts' balances.
#pragma once

#include <fmt/core.h>

#include "model/funds.hpp"

namespace lanai {

// Returns a phrase such as "account chem has 100 credits available, and it needs 1200: a shortfall of 1100".
inline std::string name_denial(const Denial& denial) {
  if (denial.is_outage) return "the allocation manager fails: " + denial.message;
  const auto account = denial.account.empty() ? "its owner's default account" : "account " + denial.account.str();
  if (!denial.needed || !denial.available || *denial.needed <= *denial.available)
    return fmt::format("the allocation manager refuses {}: {}", account, denial.message);
  return fmt::format("{} has {:.15g} credits available, and it needs {:.15g}: a shortfall of {:.12g}", account,
                     *denial.available, *denial.needed, *denial.needed - *denial.available);
}

}  // namespace lanai
