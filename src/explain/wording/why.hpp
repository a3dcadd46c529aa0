// The answer to "why won't my job run?".
#pragma once

#include <string>

#include "explain/view.hpp"

namespace lanai {

// A paragraph: the cause with its numbers, the line behind it, the nodes, and what would let the job run.
std::string why(const View& view, JobIndex index);

}  // namespace lanai
