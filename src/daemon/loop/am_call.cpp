#include "daemon/loop/am_call.hpp"

namespace lanai {
namespace {

// If both accounts are refused, the job's own is the one to explain.
AmOutcome carry_out(AllocationManager& bank, const ReserveFunds& call) {
  auto bill = call.bill;
  if (bill.account.empty()) bill.account = bank.default_account(bill.user);
  auto denial = bank.reserve(bill);
  const auto& fallback = call.fallback;
  if (!denial || fallback.empty()) return {bill.account, std::move(denial)};
  const auto own =
      std::exchange(bill.account, Name{fallback.starts_with('+') ? bill.account.str() + fallback.substr(1) : fallback});
  return bill.account == own || bank.reserve(bill) ? AmOutcome{own, std::move(denial)} : AmOutcome{bill.account};
}

AmOutcome carry_out(AllocationManager& bank, const SendTransaction& call) {
  const bool is_charge = call.posting.kind == PendingTransaction::Kind::charge;
  // In this order, as a charge may be completed between the two.
  const bool is_under_way = is_charge && bank.may_be_charging(call.posting);
  if (is_charge && bank.has_charged(call.posting)) return {.is_posted = true};
  if (call.only_look || is_under_way) return {};
  auto refusal = bank.post(call.posting);
  return {.is_posted = !refusal, .refusal = std::move(refusal)};
}

}  // namespace

AmOutcome perform(AllocationManager& bank, const AmCall& call) {
  try {
    return std::visit([&](const auto& each) { return carry_out(bank, each); }, call);
  } catch (const std::exception& error) {
    return {.fault = error.what()};
  }
}

}  // namespace lanai
