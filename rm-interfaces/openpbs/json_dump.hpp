// Reads the JSON that OpenPBS's commands print with -F json.
#pragma once

#include "dump_file.hpp"

namespace lanai::openpbs {

// Adds to `quoted_numbers` the resources of vnodes that are strings of digits. Throws Error, with the file and the
// place.
void read_json_dump(const Path& path, const ListingKind& kind, std::string text, std::set<std::string>& quoted_numbers,
                    const torque::RecordVisitor& visit);

}  // namespace lanai::openpbs
