// Reads a cluster from what TORQUE's or OpenPBS's commands print.
#pragma once

#include "base/os/file.hpp"
#include "common/resource_manager.hpp"

namespace lanai {

// Each is plain, or in the XML or JSON that its command offers. All but the first may be left empty.
struct DumpFiles {
  Path nodes;      // pbsnodes -a, or OpenPBS's pbsnodes -av
  Path jobs;       // qstat -f -t
  Path queues;     // qstat -Qf
  Path server;     // qstat -Bf
  Path resources;  // OpenPBS's qmgr -c 'list resource'
};

// The nodes' file says whose they are. Throws Error, with the file and the place in it.
PollResult read_dump(const DumpFiles& files);

}  // namespace lanai
