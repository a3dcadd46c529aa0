#include "daemon/loop/am_call.hpp"

namespace lanai {
namespace {

// If the fallback account is denied too, the outcome has the denial of the job's own account.
AmOutcome carry_out(AllocationManager& manager, const ReserveFunds& call) {
  auto bill = call.bill;
  if (bill.account.empty()) bill.account = manager.default_account(bill.user);
  auto denial = manager.reserve(bill);
  const auto& fallback = call.fallback;
  if (!denial || fallback.empty()) return {bill.account, std::move(denial)};
  const auto own =
      std::exchange(bill.account, Name{fallback.starts_with('+') ? bill.account.str() + fallback.substr(1) : fallback});
  return bill.account == own || manager.reserve(bill) ? AmOutcome{own, std::move(denial)} : AmOutcome{bill.account};
}

AmOutcome carry_out(AllocationManager& manager, const SendTransaction& call) {
  const bool is_charge = call.transaction.kind == PendingTransaction::Kind::charge;
  // The two questions must come in this order, because the charge may complete between them.
  const bool is_under_way = is_charge && manager.may_be_charging(call.transaction);
  if (is_charge && manager.has_charged(call.transaction)) return {.is_posted = true};
  if (call.only_check || is_under_way) return {};
  auto refusal = manager.post(call.transaction);
  return {.is_posted = !refusal, .refusal = std::move(refusal)};
}

}  // namespace

AmOutcome perform(AllocationManager& manager, const AmCall& call) {
  try {
    return std::visit([&](const auto& each) { return carry_out(manager, each); }, call);
  } catch (const std::exception& error) {
    return {.fault = error.what()};
  }
}

}  // namespace lanai
