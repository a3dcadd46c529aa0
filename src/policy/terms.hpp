// What the configuration grants and forbids a set of credentials, worked out once for all jobs that share them.
#pragma once

#include <cstddef>
#include <map>
#include <unordered_map>
#include <vector>

#include "policy/limits.hpp"

namespace lanai {

// What credentials have to do with the choice of nodes. Terms that agree in that share one.
struct Access {
  const Queue* queue = nullptr;  // null unless it restricts nodes
  std::vector<bool> admitted;    // to each standing reservation, by its place in the Config
  Amount number = 0;             // tells it from the others in its book
};

struct Terms {
  Credentials credentials;  // with the QOS as granted
  bool qos_denied = false;
  const Queue* queue = nullptr;
  Seconds default_walltime{};
  std::vector<Bound> bounds;
  std::vector<Throttle> throttles;
  const Access* access = nullptr;

  [[nodiscard]] Seconds walltime_of(const Job& job) const {
    return std::max(job.walltime.value_or(default_walltime), Seconds{1});
  }
};

class TermsBook {
 public:
  TermsBook(std::vector<Queue> queues, const Config& config) : queues_{std::move(queues)}, config_{config} {}

  // The reference lives as long as the book.
  const Terms& of(const Credentials& credentials);

  [[nodiscard]] std::size_t size() const { return terms_.size(); }
  [[nodiscard]] const std::vector<Queue>& queues() const { return queues_; }
  [[nodiscard]] Usage& usage() { return usage_; }
  [[nodiscard]] const Usage& usage() const { return usage_; }

 private:
  struct CredentialsHash {
    std::size_t operator()(const Credentials& credentials) const;
  };

  const Access& access_of(const Terms& terms);

  std::vector<Queue> queues_;
  const Config& config_;
  Usage usage_;
  std::unordered_map<Credentials, Terms, CredentialsHash> terms_;
  std::map<std::pair<Name, std::vector<bool>>, Access> accesses_;
};

}  // namespace lanai
