// AMCFG TYPE=GOLD: the Gold allocation manager, 2.2.
#pragma once

#include "bank/bank.hpp"

namespace lanai {

namespace sssrmap {
class Request;
struct Response;
}  // namespace sssrmap

class Gold final : public Bank {
 public:
  Gold(BankConfig config, const StopFlag* stop);

  Name default_account(Name user) override;
  std::optional<Denial> reserve(const Bill& bill) override;
  bool has_charged(const Posting& charge) override;
  std::optional<std::string> post(const Posting& posting) override;

 private:
  // Refusals are for what the job or its account is.
  enum class Failures : bool { refusals, any };

  [[nodiscard]] sssrmap::Request about_job(const char* action, const Bill& bill) const;
  // Throws Error unless it succeeds, or fails as expected.
  [[nodiscard]] sssrmap::Response ask(const sssrmap::Request& request, Failures expected = Failures::refusals) const;
  void measure_shortfall(const Bill& bill, Denial& denial) const;

  BankConfig config_;
  const StopFlag* stop_;
  std::string actor_;
};

}  // namespace lanai
