// Makes one cluster of the latest reads of several resource managers.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "model/snapshot.hpp"

namespace lanai {

class SnapshotMerger {
 public:
  explicit SnapshotMerger(std::size_t managers) : parts_(managers) {}

  void take(std::size_t manager, std::shared_ptr<const Snapshot> part);
  // The manager has failed. Until its next read, its queued jobs must not keep others' from their turn.
  void strand(std::size_t manager);

  [[nodiscard]] bool has(std::size_t manager) const { return parts_[manager] != nullptr; }
  // Null before the first read.
  [[nodiscard]] const std::shared_ptr<const Snapshot>& whole() const { return whole_; }
  // The nodes that an earlier manager lists too, and keeps.
  [[nodiscard]] const std::vector<Name>& shared_nodes() const { return shared_nodes_; }

 private:
  void join_nodes();
  void join();

  std::vector<std::shared_ptr<const Snapshot>> parts_;  // null for one that has not been read
  std::shared_ptr<const NodeList> nodes_;
  std::vector<std::pair<std::size_t, NodeIndex>> sources_;  // of those
  std::vector<Name> shared_nodes_;
  std::shared_ptr<const Snapshot> whole_;
};

}  // namespace lanai
