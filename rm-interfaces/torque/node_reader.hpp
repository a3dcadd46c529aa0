// From TORQUE's records of nodes and queues to the model's.
#pragma once

#include <string_view>
#include <unordered_map>

#include "model/snapshot.hpp"
#include "torque/record.hpp"

namespace lanai::torque {

class NodeReader {
 public:
  // `jobs` were read before the nodes, and outlive the reader.
  explicit NodeReader(const Snapshot::Jobs& jobs);

  // Never fails: a node that cannot be understood is down, with the reason in its note.
  [[nodiscard]] Node read(const Record& record, NodeLoad& measured) const;

 private:
  void account_for_slots(const Record& record, Node& node) const;

  std::unordered_map<std::string_view, const Job*> on_nodes_;  // by short id
};

Queue read_queue(const Record& record);

}  // namespace lanai::torque
