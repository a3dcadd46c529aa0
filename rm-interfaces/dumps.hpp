// Reads a cluster from what TORQUE's or OpenPBS's commands print.
#pragma once

#include "base/file.hpp"
#include "model/snapshot.hpp"

namespace lanai {

// All but the first may be left empty.
struct DumpFiles {
  Path nodes;   // pbsnodes -x, or pbsnodes -av -F json
  Path jobs;    // qstat -x -t, or qstat -f -F json
  Path queues;  // qstat -Qf, or qstat -Qf -F json
  Path server;  // only qstat -Bf -F json
};

// The nodes' file says whose they are. Throws Error, with the file and the place in it.
std::shared_ptr<const Snapshot> read_dump(const DumpFiles& files);

}  // namespace lanai
