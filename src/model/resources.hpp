// Named, counted resources: what a node has and what a task needs.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "base/name.hpp"

namespace lanai {

using Amount = std::int64_t;

namespace resource {

inline const Name procs{"procs"};
inline const Name gpus{"gpus"};
inline const Name memory{"memory"};
inline const Name swap{"swap"};
inline const Name disk{"disk"};

// Sizes are in bytes. They are measured, not declared, so a node may have them and not say.
inline bool is_size(Name name) { return name == memory || name == swap || name == disk; }

}  // namespace resource

class Resources {
 public:
  struct Entry {
    Name name;
    Amount amount = 0;
    friend bool operator==(const Entry&, const Entry&) = default;
  };

  Resources() = default;
  Resources(std::initializer_list<Entry> entries) : entries_{entries} {}

  // 0 for a resource that is not listed.
  [[nodiscard]] Amount operator[](Name name) const {
    const auto entry = std::ranges::find(entries_, name, &Entry::name);
    return entry != entries_.end() ? entry->amount : 0;
  }
  [[nodiscard]] Amount procs() const { return (*this)[resource::procs]; }

  void add(Name name, Amount amount) {
    const auto entry = std::ranges::find(entries_, name, &Entry::name);
    if (entry != entries_.end()) {
      entry->amount += amount;
    } else if (amount != 0) {
      entries_.push_back({name, amount});
    }
  }
  void add(const Resources& more, Amount times = 1) {
    for (const auto& [name, amount] : more) add(name, amount * times);
  }
  void raise_to(Name name, Amount amount) { add(name, std::max<Amount>(amount - (*this)[name], 0)); }

  [[nodiscard]] std::vector<Entry>::const_iterator begin() const { return entries_.begin(); }
  [[nodiscard]] std::vector<Entry>::const_iterator end() const { return entries_.end(); }

  friend bool operator==(const Resources&, const Resources&) = default;

 private:
  std::vector<Entry> entries_;
};

// A job's part of one node.
struct Share {
  Name node;
  Resources resources;
  friend bool operator==(const Share&, const Share&) = default;
};

// Each node appears once. The first runs the job's script.
using Allocation = std::vector<Share>;

inline Amount procs_of(const Allocation& allocation) {
  Amount procs = 0;
  for (const auto& share : allocation) procs += share.resources.procs();
  return procs;
}

}  // namespace lanai
