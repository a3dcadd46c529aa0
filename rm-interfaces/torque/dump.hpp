// Reads a cluster from what TORQUE's commands print.
#pragma once

#include "dumps.hpp"

namespace lanai::torque {

// Throws Error, with the file and the place in it.
std::shared_ptr<const Snapshot> read_dump(const DumpFiles& files);

}  // namespace lanai::torque
