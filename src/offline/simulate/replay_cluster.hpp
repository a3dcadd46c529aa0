// The machine on which a log is replayed.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/os/file.hpp"
#include "model/snapshot.hpp"
#include "offline/simulate/trace.hpp"

namespace lanai::simulate {

struct ReplayCluster {
  // How much is known of the nodes, and so how much of a request means anything.
  enum class Kind : std::uint8_t { pool, like_nodes, real_nodes };

  Kind kind = Kind::pool;
  std::shared_ptr<const NodeList> nodes;
  std::vector<Queue> queues;
  std::vector<ManagerInfo> managers;  // with the limits of the queues
  std::string description;
  Path file;  // that it was read from, if any

  // In service.
  [[nodiscard]] Amount procs() const;
  [[nodiscard]] Request translate(Request request) const;
};

// One node with all the processors. `source` says where their number comes from.
ReplayCluster pool_of(Amount procs, std::string_view source);
// From 64x16; none for other text. Throws Error if a number is out of range.
std::optional<ReplayCluster> parse_like_nodes(std::string_view text);
// From the output of pbsnodes, with that of qstat -Qf if any; or from a Maui resource trace. Throws Error.
ReplayCluster read_testbed(const Path& nodes, const Path& queues = {});
// The most processors that the log's jobs had at once, by their recorded starts.
Amount peak_procs(const Trace& trace);

}  // namespace lanai::simulate
