// The limits of OpenPBS's server and queues: max_run, max_run_res and their old names.
#pragma once

#include <vector>

#include "model/server_rules.hpp"
#include "openpbs/definitions.hpp"

namespace lanai::openpbs {

// Nothing for another attribute. The limits have no queue and no origin yet. Throws Error if the value is unreadable.
std::vector<RunLimit> read_run_limits(const Attribute& attribute, const Definitions& definitions);

// An amount of a resource as a limit on it counts. Durations, such as walltime, count as NAME-seconds. Throws Error.
Resources::Entry limited_amount(std::string_view resource, std::string_view value, const Definitions& definitions,
                                Definitions::Rounding rounding);

}  // namespace lanai::openpbs
