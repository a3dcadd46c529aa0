// Chooses a class for each waiting job that could run in several queues, as Grid Engine's jobs can. It runs before the
// pass, so that no job escapes the policies on classes.
#pragma once

#include <memory>

#include "model/snapshot.hpp"

namespace lanai {

struct Config;

// Each such job gets the first of its JobConstraints::queues in which it is within all limits. Failing that, it gets
// the first in which it exceeds only a soft limit, then a hard limit, and last a limit on a single job. If the
// configuration never mentions classes, the choice is left to the resource manager.
std::shared_ptr<const Snapshot> with_chosen_classes(std::shared_ptr<const Snapshot> cluster, const Config& config,
                                                    Instant now);

}  // namespace lanai
