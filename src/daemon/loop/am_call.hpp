// A request to the allocation manager as a value, so that the loop can ask for one without making it.
#pragma once

#include <variant>

#include "daemon/bank/allocation_manager.hpp"

namespace lanai {

struct ReserveFunds {
  std::string id;  // the job's, in full
  Instant created;
  Bill bill;
  bool for_start = true;  // else the job runs already, and a refusal changes nothing
  std::string fallback;
  bool is_urgent = false;  // the job is about to start, and is not only asked for again
};

struct SendTransaction {
  std::int64_t number = 0;
  PendingTransaction posting;
  bool only_look = false;  // whether the charge has been made
};

using AmCall = std::variant<ReserveFunds, SendTransaction>;

struct AmOutcome {
  Name account;  // that has set the funds aside
  std::optional<Denial> denial;
  bool is_posted = false;
  std::optional<std::string> refusal;  // of a posting
  std::string fault;                   // if not empty, nothing is known of the call's effect
};

AmOutcome perform(AllocationManager& bank, const AmCall& call);

}  // namespace lanai
