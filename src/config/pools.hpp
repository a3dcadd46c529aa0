// Licences and the like that a resource manager counts are planned as if NODECFG[GLOBAL] had declared them.
#pragma once

#include <memory>

#include "config/config.hpp"
#include "model/snapshot.hpp"

namespace lanai {

// Where both count a resource, maui.cfg wins.
inline Pool pool_of(const Config& config, const Snapshot& cluster) {
  auto pool = config.nodes.licences;
  for (const auto& each : cluster.managers()) pool.insert(each.pool.begin(), each.pool.end());
  return pool;
}

inline std::shared_ptr<const Config> with_pool(Config config, Pool pool) {
  config.nodes.licences = std::move(pool);
  return std::make_shared<const Config>(std::move(config));
}

}  // namespace lanai
