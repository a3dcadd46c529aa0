// LoadLeveler's machines as nodes. A task takes a starter, a slot of its class, and its consumable resources.
#pragma once

#include "loadleveler/data_access.hpp"
#include "model/node.hpp"

namespace lanai::loadleveler {

inline const Name starters{"starters"};
inline Name slots_of(std::string_view job_class) { return Name{std::string{job_class} + "-slots"}; }

// ConsumableCpus is procs, and so on.
Resources::Entry consumable(std::string_view name, std::int64_t value);

// The slots of each class, from a list that has "small" once for each, or "small(4)".
Resources class_counts(const std::vector<std::string>& list);

Node read_machine(const Element& machine);

}  // namespace lanai::loadleveler
