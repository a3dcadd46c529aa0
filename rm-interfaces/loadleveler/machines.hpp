// Converts LoadLeveler's machines to Nodes. Besides its consumable resources, each task uses one of the machine's
// starters (the processes that run tasks) and one slot of its job class, so both are modelled as node resources.
#pragma once

#include "loadleveler/data_access.hpp"
#include "model/node.hpp"

namespace lanai::loadleveler {

inline const Name starters{"starters"};
// The name of the node resource that counts a class's slots, such as small-slots.
inline Name slots_of(std::string_view job_class) { return Name{std::string{job_class} + "-slots"}; }

// Converts a LoadLeveler consumable to the model's name and amount. ConsumableCpus becomes procs; ConsumableMemory and
// ConsumableVirtualMemory, in megabytes, become memory and swap, in bytes. Other names are kept.
Resources::Entry consumable(std::string_view name, std::int64_t value);

// Counts the slots of each class in a machine's class list, which either repeats "small" per slot or says "small(4)".
Resources class_counts(const std::vector<std::string>& list);

Node read_machine(const Element& machine);

}  // namespace lanai::loadleveler
