// Reads the plain output of qstat -f, pbsnodes -a and their like, from either PBS.
#pragma once

#include "dump_file.hpp"

namespace lanai {

// Whether the line is "attribute = value".
bool is_assignment(std::string_view line);

// Throws Error, with the file and the line.
void read_plain_dump(const Path& path, const ListingKind& kind, std::string_view text,
                     const torque::RecordVisitor& visit);

}  // namespace lanai
