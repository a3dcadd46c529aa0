// Why a resource manager does not offer a job, in its own terms.
#pragma once

#include <string>

#include "explain/view.hpp"

namespace lanai {

// As a phrase, and in sentences that say what would help.
std::string name_withholding(const View& view, JobIndex index);
std::string describe_withholding(const View& view, JobIndex index);

}  // namespace lanai
