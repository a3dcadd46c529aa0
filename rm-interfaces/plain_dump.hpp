// Parses the plain-text output of `qstat -f`, `pbsnodes -a` and similar commands of TORQUE and OpenPBS, for DumpFile. A
// file of such output is called a dump.
#pragma once

#include "dump_file.hpp"

namespace lanai {

// Whether the line has the form "attribute = value".
bool is_assignment(std::string_view line);

// Calls `visit` for each record in `text`, the contents of the file `path`. Throws Error, naming the file and line.
void read_plain_dump(const Path& path, const ListingKind& kind, std::string_view text, const rm::RecordVisitor& visit);

}  // namespace lanai
