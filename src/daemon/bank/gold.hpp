// AMCFG TYPE=GOLD: the Gold allocation manager, 2.2.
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
  std::optional<std::string> post(const PendingTransaction& posting) override;

 private:
  // What is known of a charge that Gold has not yet confirmed.
  struct Attempt {
    std::shared_future<void> request;  // while its connection is open, Gold may be at work on it
    SteadyTime not_before;             // for one that an earlier daemon sent, whose connection is gone
  };
  static std::string key_of(const PendingTransaction& charge);
  [[nodiscard]] sssrmap::Response send_charge(const PendingTransaction& charge, sssrmap::Request request);

  // Refusals are for what the job or its account is.
  enum class Failures : bool { refusals, any };

  [[nodiscard]] sssrmap::Request about_job(const char* action, const Bill& bill) const;
  // Throws Error unless it succeeds, or fails as expected.
  [[nodiscard]] sssrmap::Response ask(const sssrmap::Request& request, Failures expected = Failures::refusals) const;
  void measure_shortfall(const Bill& bill, Denial& denial) const;

  AmConfig config_;
  const StopFlag* stop_;
  std::string actor_;
  StopFlag closing_;
  std::map<std::string, Attempt> attempts_;
};

}  // namespace lanai
