// Gives a class to each waiting job that several queues suit, so that no job escapes the policies of classes.
#pragma once

#include <memory>

#include "config/config.hpp"
#include "model/snapshot.hpp"

namespace lanai {

// Each gets the first of its JobConstraints::queues whose limits let it start, or else the first whose bounds it keeps.
// If the configuration says nothing of classes, the choice is left to the resource manager.
std::shared_ptr<const Snapshot> with_chosen_classes(std::shared_ptr<const Snapshot> cluster, const Config& config,
                                                    Instant now);

}  // namespace lanai
