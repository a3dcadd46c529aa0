// The interface to an allocation manager (AMCFG): the service, such as Gold, that holds each account's funds. The
// daemon reserves funds before it starts a job, and charges or releases them afterwards. One worker thread makes all
// calls, and every call has a deadline.
#pragma once

#include <memory>

#include "base/os/deadline.hpp"
#include "config/am_config.hpp"
#include "model/funds.hpp"

namespace lanai {

// A refusal is returned as a value. A call throws Error when it is unknown whether the call took effect.
class AllocationManager {
 public:
  AllocationManager() = default;
  AllocationManager(const AllocationManager&) = delete;
  AllocationManager& operator=(const AllocationManager&) = delete;
  virtual ~AllocationManager() = default;

  // The account that pays for the user's jobs if they name none. Empty if the user has no default.
  virtual Name default_account(Name user) = 0;
  // Sets funds aside for the job (a lien), replacing any lien that the job has. Returns the refusal, or nullopt for
  // success.
  virtual std::optional<Denial> reserve(const Bill& bill) = 0;
  // Whether an earlier request for this charge may still be in progress. If so, the charge must not be sent again yet.
  virtual bool may_be_charging(const PendingTransaction& /*charge*/) { return false; }
  // Whether the allocation manager already has this charge. Asking first keeps a run from being charged twice.
  virtual bool has_charged(const PendingTransaction& charge) = 0;
  // Carries out a charge or a release. Returns the reason for a refusal, or nullopt for success.
  virtual std::optional<std::string> post(const PendingTransaction& transaction) = 0;
};

// Returns null for AMCFG TYPE=NONE. Raising `stop` aborts any call in progress.
std::shared_ptr<AllocationManager> make_allocation_manager(const AmConfig& config, const Path& home,
                                                           const StopFlag* stop);

// The bill's account as the allocation manager names it: "account", or "account@machine" if the site appends that.
inline std::string account_name_for(const Bill& bill, const AmConfig& config) {
  return bill.account.str() + (config.appends_machine && !bill.account.empty() ? "@" + bill.machine.str() : "");
}

}  // namespace lanai
