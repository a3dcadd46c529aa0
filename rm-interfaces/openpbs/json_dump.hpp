// Reads a cluster from what OpenPBS's commands print with -F json.
#pragma once

#include "dumps.hpp"

namespace lanai::openpbs {

// Throws Error, with the file and the place in it.
std::shared_ptr<const Snapshot> read_dump(const DumpFiles& files);

}  // namespace lanai::openpbs
