// Each parser, given any bytes, and then what is done with its result. A target returns if the input is taken, or is
// refused with an Error. Anything else is a finding: another exception, a crash, or a sanitizer's report.
#pragma once

#include <map>
#include <string>
#include <string_view>

#include "base/os/file.hpp"
#include "model/snapshot.hpp"

namespace lanai::fuzz {

using Target = void (*)(std::string_view input);

// By name, which is also that of its folder in tests/fixtures/fuzz.
const std::map<std::string, Target>& targets();
void run(Target target, std::string_view input);

// In api_targets.cpp.
void api(std::string_view input);
void web(std::string_view input);

}  // namespace lanai::fuzz
