// The answer to "when will my job start?".
#pragma once

#include "explain/report.hpp"
#include "explain/view.hpp"

namespace lanai {

StartEstimate estimate_start(const View& view, JobIndex index);

}  // namespace lanai
