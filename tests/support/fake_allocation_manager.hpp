// An allocation manager in memory, whose balances, liens and charges a test can read and set.
#pragma once

#include <map>
#include <set>

#include "daemon/bank/allocation_manager.hpp"

namespace lanai::test {

// A credit is a processor-second. Like Gold, it takes a charge twice if it is sent twice.
class FakeAllocationManager final : public AllocationManager {
 public:
  Name default_account(Name /*user*/) override { return Name{"usual"}; }
  std::optional<Denial> reserve(const Bill& bill) override {
    ++reserves;
    set_aside.erase(bill.job);
    auto available = balances[bill.account.str()];
    for (const auto& [job, other] : set_aside) available -= other.account == bill.account ? cost(other) : 0;
    if (cost(bill) > available)
      return Denial{.account = bill.account, .message = "no", .needed = cost(bill), .available = available};
    set_aside[bill.job] = bill;
    return std::nullopt;
  }
  bool may_be_charging(const PendingTransaction& charge) override { return under_way.contains(charge.bill.job); }
  bool has_charged(const PendingTransaction& charge) override {
    return runs.contains({charge.bill.job, charge.run.start});
  }
  std::optional<std::string> post(const PendingTransaction& transaction) override {
    const auto account = (transaction.bill.account.empty() ? default_account({}) : transaction.bill.account).str();
    if (!balances.contains(account)) return "no such account";
    set_aside.erase(transaction.bill.job);
    if (transaction.kind == PendingTransaction::Kind::release) return std::nullopt;
    charges.emplace(transaction.bill.job, transaction.bill);
    runs.emplace(std::pair{transaction.bill.job, transaction.run.start}, transaction.run);
    balances[account] -= cost(transaction.bill);
    return std::nullopt;
  }
  static double cost(const Bill& bill) { return static_cast<double>(bill.procs * bill.duration.count()); }

  std::map<std::string, double> balances{{"usual", 1e9}, {"poor", 100}};
  std::map<std::string, Bill> set_aside;
  std::multimap<std::string, Bill> charges;
  std::multimap<std::pair<std::string, Instant>, Window> runs;  // that were charged
  std::set<std::string> under_way;  // the jobs whose charges it has received and not yet completed
  int reserves = 0;
};

}  // namespace lanai::test
