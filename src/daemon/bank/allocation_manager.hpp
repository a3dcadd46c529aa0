// What the daemon needs of an allocation manager. One thread makes all calls, and every call has a deadline.
#pragma once

#include <memory>

#include "base/os/socket.hpp"
#include "config/am_config.hpp"
#include "model/funds.hpp"

namespace lanai {

// Every call throws Error when it is unknown whether it took effect.
class AllocationManager {
 public:
  AllocationManager() = default;
  AllocationManager(const AllocationManager&) = delete;
  AllocationManager& operator=(const AllocationManager&) = delete;
  virtual ~AllocationManager() = default;

  // Empty if the user has none.
  virtual Name default_account(Name user) = 0;
  // Sets funds aside, in place of any that the job has already.
  virtual std::optional<Denial> reserve(const Bill& bill) = 0;
  // Whether an earlier request for the charge may still be carried out. The charge must then not be sent.
  virtual bool may_be_charging(const PendingTransaction& /*charge*/) { return false; }
  virtual bool has_charged(const PendingTransaction& charge) = 0;
  // Returns why it refuses, if it does.
  virtual std::optional<std::string> post(const PendingTransaction& posting) = 0;
};

// Null for TYPE=NONE. Raising `stop` ends any call.
std::shared_ptr<AllocationManager> make_bank(const AmConfig& config, const Path& home, const StopFlag* stop);

// As the allocation manager knows it.
inline std::string booked_account(const Bill& bill, const AmConfig& config) {
  return bill.account.str() + (config.appends_machine && !bill.account.empty() ? "@" + bill.machine.str() : "");
}

}  // namespace lanai
