// What the configuration grants and forbids a set of credentials, worked out once for all jobs that share them.
#pragma once

#include <cstddef>
#include <unordered_map>
#include <vector>

#include "policy/limits.hpp"

namespace lanai {

struct Terms {
  Credentials credentials;  // with the QOS as granted
  bool qos_denied = false;
  const Queue* queue = nullptr;
  Seconds default_walltime{};
  std::vector<Bound> bounds;
  std::vector<Throttle> throttles;
  std::vector<std::size_t> reservations;  // the standing ones that admit it, by place in the Config

  [[nodiscard]] Seconds walltime_of(const Job& job) const {
    return std::max(job.walltime.value_or(default_walltime), Seconds{1});
  }
};

class TermsBook {
 public:
  TermsBook(const Snapshot& cluster, const Config& config) : cluster_{cluster}, config_{config} {}

  // The reference lives as long as the book.
  const Terms& of(const Credentials& credentials);

  [[nodiscard]] Usage& usage() { return usage_; }
  [[nodiscard]] const Usage& usage() const { return usage_; }

 private:
  struct CredentialsHash {
    std::size_t operator()(const Credentials& credentials) const;
  };

  const Snapshot& cluster_;
  const Config& config_;
  Usage usage_;
  std::unordered_map<Credentials, Terms, CredentialsHash> terms_;
};

}  // namespace lanai
