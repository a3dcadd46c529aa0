// Reads the XML that TORQUE's commands print with -x.
#pragma once

#include "dump_file.hpp"

namespace lanai::torque {

// `start` is what has been read of the file already. Throws Error, with the file and the place in it.
void read_xml_dump(const Path& path, const ListingKind& kind, std::string start, FileReader& rest,
                   const RecordVisitor& visit);

}  // namespace lanai::torque
