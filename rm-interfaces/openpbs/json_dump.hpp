// Reads a cluster from what OpenPBS's commands print with -F json.
#pragma once

#include "dumps.hpp"

namespace lanai::openpbs {

// The place of the first line that begins with a brace.
std::optional<std::size_t> start_of_json(std::string_view text);
// Throws Error, with the file and the place in it.
std::shared_ptr<const Snapshot> read_dump(const DumpFiles& files);

}  // namespace lanai::openpbs
