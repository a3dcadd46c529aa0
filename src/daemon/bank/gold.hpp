// The client for the Gold allocation manager, version 2.2 (AMCFG TYPE=GOLD). Gold would accept the same charge twice,
// so this class also tracks the charges that Gold may still be working on.
#pragma once

#include <future>
#include <map>

#include "base/os/socket.hpp"
#include "daemon/bank/allocation_manager.hpp"

namespace lanai {

namespace sssrmap {
class Request;
struct Response;
}  // namespace sssrmap

class Gold final : public AllocationManager {
 public:
  Gold(AmConfig config, const StopFlag* stop);

  Gold(const Gold&) = delete;
  Gold& operator=(const Gold&) = delete;
  ~Gold() override { closing_.raise(); }

  Name default_account(Name user) override;
  std::optional<Denial> reserve(const Bill& bill) override;
  bool may_be_charging(const PendingTransaction& charge) override;
  bool has_charged(const PendingTransaction& charge) override;
  std::optional<std::string> post(const PendingTransaction& transaction) override;

 private:
  // What is known of a charge that Gold has not yet confirmed.
  struct Attempt {
    std::shared_future<void> request;  // Gold may be working on the charge until this is ready
    SteadyTime not_before;             // when a charge that was sent before a restart may be sent again
  };
  static std::string key_of(const PendingTransaction& charge);
  [[nodiscard]] sssrmap::Response send_charge(const PendingTransaction& charge, sssrmap::Request request);

  // Which failures ask() returns rather than throws. A refusal is a failure that is due to the job or its account.
  enum class Failures : bool { refusals, any };

  [[nodiscard]] sssrmap::Request job_request(const char* action, const Bill& bill) const;
  // Sends the request. Throws Error unless it succeeds, or fails in the expected way.
  [[nodiscard]] sssrmap::Response ask(const sssrmap::Request& request, Failures expected = Failures::refusals) const;
  void measure_shortfall(const Bill& bill, Denial& denial) const;

  AmConfig config_;
  const StopFlag* stop_;
  std::string actor_;                        // the daemon's user name, in which requests are made
  StopFlag closing_;                         // aborts the charges that are still in progress
  std::map<std::string, Attempt> attempts_;  // by key_of()
};

}  // namespace lanai
