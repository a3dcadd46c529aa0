// What a user has asked to be done to one job at once: by runjob, canceljob or mjobctl.
#pragma once

#include <functional>
#include <variant>

#include "explain/view.hpp"
#include "loop/call.hpp"

namespace lanai {

struct StartWish {
  std::vector<Name> hosts;  // empty for any
  Name partition;
  bool ignores_policies = false;
  bool ignores_reservations = false;
};

struct OrderResult {
  std::string error;  // empty if it was carried out
  Allocation allocation;
  bool has_expired = false;  // see order_lifetime
};

struct Order {
  std::shared_ptr<const Job> job;
  std::variant<Act, StartWish> wish;
  Deed deed;  // who gave it; the rest is filled in when it is sent
  SteadyTime given;
  std::function<void(OrderResult)> done;  // is called once

  [[nodiscard]] bool is(Act act) const { return std::holds_alternative<Act>(wish) && std::get<Act>(wish) == act; }
  [[nodiscard]] bool is_cancellation() const { return is(Act::cancel); }
  // The server checks neither holds nor room, so these need a read and a pass that are later than the order.
  [[nodiscard]] bool takes_room() const { return std::holds_alternative<StartWish>(wish) || is(Act::resume); }
};

// An order is given up if it cannot be sent within this time, so that its command can say what became of it.
inline constexpr Seconds order_lifetime{15};

struct PreparedOrder {
  Call call;
  LedgerChanges changes;  // to be stored before it is sent
};

// Throws Error, saying why, if it cannot be carried out.
PreparedOrder prepare(const Order& order, const View& view, const Ledger& ledger, Instant now);

}  // namespace lanai
