// A call to the allocation manager, and its outcome, as values. The loop says which call it wants, and another thread
// makes it with perform().
#pragma once

#include <variant>

#include "daemon/bank/allocation_manager.hpp"

namespace lanai {

// Asks for a lien: funds that are set aside for one job.
struct ReserveFunds {
  std::string id;   // the job's full id
  Instant created;  // of the job
  Bill bill;
  bool for_start = true;   // false if the job is running already; a denial then changes nothing
  std::string fallback;    // the account to try after a denial, or +SUFFIX to the job's own; empty for none
  bool is_urgent = false;  // a pass has chosen the job; false for a retry after a denial, and for a running job
};

// Sends a charge or a release from Funds::outbox, the stored queue of those that the allocation manager has not
// acknowledged.
struct SendTransaction {
  std::int64_t number = 0;  // its key in the outbox
  PendingTransaction transaction;
  bool only_check = false;  // only asks whether the charge has been made already
};

using AmCall = std::variant<ReserveFunds, SendTransaction>;

struct AmOutcome {
  Name account;                        // ReserveFunds: the account that has the lien
  std::optional<Denial> denial;        // ReserveFunds: why there is no lien
  bool is_posted = false;              // SendTransaction: the allocation manager has the transaction
  std::optional<std::string> refusal;  // SendTransaction: why it was refused
  std::string fault;                   // if not empty, the call failed and its effect is unknown
};

// Never throws: a failure is returned as the outcome's fault.
AmOutcome perform(AllocationManager& manager, const AmCall& call);

}  // namespace lanai
