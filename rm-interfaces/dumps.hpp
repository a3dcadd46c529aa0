// Builds a Snapshot from dumps: files that hold the saved output of TORQUE's or OpenPBS's commands. `lanai plan`, the
// simulator and RMCFG TYPE=SIM use this in place of a live server.
#pragma once

#include "base/os/file.hpp"
#include "common/resource_manager.hpp"

namespace lanai {

// Each file holds the output of the command shown, as plain text, XML or JSON. Only `nodes` is required; an empty path
// means that there is no such file.
struct DumpFiles {
  Path nodes;      // pbsnodes -a, or OpenPBS's pbsnodes -av
  Path jobs;       // qstat -f -t
  Path queues;     // qstat -Qf
  Path server;     // qstat -Bf
  Path resources;  // OpenPBS's qmgr -c 'list resource'
};

// Detects from the nodes file whether the dumps are TORQUE's or OpenPBS's. Throws Error, naming the file and the
// position in it.
PollResult read_dump(const DumpFiles& files);

}  // namespace lanai
