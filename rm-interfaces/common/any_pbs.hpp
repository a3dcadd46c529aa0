// The adapter for RMCFG TYPE=PBS on a host that has OpenPBS's pbs.conf, where the server may be OpenPBS or TORQUE.
// Polls alternate between the two adapters until one reaches the server; the other adapter is then discarded.
#pragma once

#include <array>

#include "base/error.hpp"
#include "common/resource_manager.hpp"

namespace lanai {

class AnyPbs final : public ResourceManager {
 public:
  AnyPbs(std::shared_ptr<ResourceManager> likelier, std::shared_ptr<ResourceManager> other)
      : both_{std::move(likelier), std::move(other)} {}

  Capabilities capabilities() override { return chosen().capabilities(); }
  PollResult read(bool nodes_too) override {
    try {
      auto reading = chosen().read(nodes_too);
      both_.at(1 - turn_).reset();
      return reading;
    } catch (const ServerRefuses&) {
      both_.at(1 - turn_).reset();
      throw;
    } catch (const Error& error) {
      if (!both_.at(1 - turn_)) throw;
      faults_.at(std::exchange(turn_, 1 - turn_)) = error.what();
      throw Error{"{}{}{}", faults_[0], faults_[1].empty() ? "" : "; nor is it TORQUE: ", faults_[1]};
    }
  }
  void recall_ended(Instant since, PollResult& reading) override { chosen().recall_ended(since, reading); }
  std::optional<Refusal> start(const Job& job, const Allocation& allocation) override {
    return chosen().start(job, allocation);
  }
  std::optional<Refusal> act(const Job& job, JobAction act, std::string_view why) override {
    return chosen().act(job, act, why);
  }
  std::optional<Refusal> comment(const Job& job, std::string_view text) override { return chosen().comment(job, text); }
  std::optional<Refusal> estimate(const Job& job, std::optional<Instant> start) override {
    return chosen().estimate(job, start);
  }
  std::optional<Refusal> answer(const RmRequest& rm_request, const RmReply& reply) override {
    return chosen().answer(rm_request, reply);
  }

 private:
  ResourceManager& chosen() { return *both_.at(turn_); }

  std::array<std::shared_ptr<ResourceManager>, 2> both_;  // OpenPBS, then TORQUE; a discarded adapter is null
  std::array<std::string, 2> faults_;                     // the last poll error of each adapter
  std::size_t turn_ = 0;                                  // index of the adapter in use
};

}  // namespace lanai
