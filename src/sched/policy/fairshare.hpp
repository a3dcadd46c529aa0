// How each credential's past usage stands against its target.
#pragma once

#include <cstddef>
#include <optional>
#include <unordered_map>
#include <vector>

#include "config/config.hpp"
#include "model/usage_accounts.hpp"
#include "model/verdict.hpp"

namespace lanai {

// Its own, or else [DEFAULT]'s unless that is a cap. Null while fairshare is off.
const Sourced<ShareTarget>* share_target(const Config& config, Credential who);
bool is_exempt(const Config& config, const Credentials& granted);

// What was used in each of the windows that count, the present one first.
std::vector<double> usage_by_window(const FairshareUsage& usage, Credential who, const FairshareConfig& config,
                                    Instant now);

class Shares {
 public:
  explicit Shares(const Config& config) : config_{config} {}

  // Returns its place, if it has a target or a cap. Its standing is known from the next refresh.
  std::optional<std::size_t> enrol(Credential who);
  void refresh(const FairshareUsage& usage, Instant now);

  [[nodiscard]] const std::vector<ShareStanding>& standings() const { return standings_; }
  [[nodiscard]] bool is_cap(std::size_t place) const { return targets_[place]->value.is_cap(); }
  // Whether a job that would be charged so much must wait for that cap.
  [[nodiscard]] std::optional<OverShare> check_cap(std::size_t place, double charge) const;

 private:
  [[nodiscard]] double weighted(const FairshareUsage& usage, Credential who, Instant now);
  [[nodiscard]] double weight_of(std::size_t age);

  const Config& config_;
  std::unordered_map<Credential, std::optional<std::size_t>, OwnHash> places_;
  std::vector<ShareStanding> standings_;
  std::vector<const Sourced<ShareTarget>*> targets_;
  std::vector<double> weights_{1};  // by age
  double total_ = 0;
};

}  // namespace lanai
