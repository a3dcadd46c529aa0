// The fuzz targets. Each gives arbitrary bytes to one parser, and then uses the result as Lanai would. A target returns
// if the input is accepted, or is refused with an Error. Anything else is a finding: another exception, a crash, or a
// sanitizer's report.
#pragma once

#include <map>
#include <string>
#include <string_view>

#include "base/os/file.hpp"
#include "model/snapshot.hpp"

namespace lanai::fuzz {

using Target = void (*)(std::string_view input);

// The targets by name. A target's seeds are in the folder of that name in tests/fixtures/fuzz.
const std::map<std::string, Target>& targets();
void run(Target target, std::string_view input);

// In api_targets.cpp.
void api(std::string_view input);
void web(std::string_view input);

}  // namespace lanai::fuzz
