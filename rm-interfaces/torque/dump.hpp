// Reads a cluster from what TORQUE's commands print.
#pragma once

#include "base/file.hpp"
#include "model/snapshot.hpp"

namespace lanai::torque {

struct DumpFiles {
  Path nodes;   // pbsnodes -x
  Path jobs;    // qstat -x -t; may be left empty
  Path queues;  // qstat -Qf; may be left empty
};

// Throws Error, with the file and the place in it.
std::shared_ptr<const Snapshot> read_dump(const DumpFiles& files);

}  // namespace lanai::torque
