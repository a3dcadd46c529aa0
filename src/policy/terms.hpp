// What the configuration grants and forbids a set of credentials, worked out once for all jobs that share them.
#pragma once

#include <cstddef>
#include <unordered_map>
#include <vector>

#include "policy/priority.hpp"

namespace lanai {

struct Terms {
  std::size_t number = 0;   // counts from 0 in its book
  Credentials credentials;  // as granted
  bool qos_denied = false;  // it asked for a QOS that exists, and may not use it
  const Queue* queue = nullptr;
  Flags flags;
  Seconds default_walltime{};
  bool default_is_enforced = true;  // else it is only a bound, taken for planning
  Limits limits;
  PriorityTerms priority;
  std::vector<std::size_t> caps;      // places in Shares
  std::optional<std::size_t> bucket;  // its place in the Config

  [[nodiscard]] Seconds walltime_of(const Job& job) const {
    return std::max(job.walltime.value_or(default_walltime), Seconds{1});
  }
};

// The first that names the QOS, or else the first that is for all.
std::optional<std::size_t> bucket_of(const Config& config, Name qos);

// It also holds what the terms point into.
class TermsBook {
 public:
  TermsBook(std::vector<Queue> queues, const Config& config, const Inventory& inventory)
      : usage{config, inventory},
        shares{config},
        priorities{config, usage, shares},
        queues_{std::move(queues)},
        config_{config} {}

  // The reference lives as long as the book.
  const Terms& of(const Credentials& credentials);

  [[nodiscard]] std::size_t size() const { return terms_.size(); }
  [[nodiscard]] const std::vector<Queue>& queues() const { return queues_; }

  Usage usage;
  Shares shares;
  Priorities priorities;

 private:
  std::vector<Queue> queues_;
  const Config& config_;
  std::unordered_map<Credentials, Terms, OwnHash> terms_;
};

}  // namespace lanai
