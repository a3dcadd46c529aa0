// Reads a saved listing in the JSON that OpenPBS's qstat and pbsnodes print with -F json, for `lanai plan` and the
// simulator. qstat's JSON is often invalid, and is repaired first.
#pragma once

#include "dump_file.hpp"

namespace lanai::openpbs {

// Calls `visit` with each job, vnode, queue or server in `text`, which is the content of `path`. A vnode resource whose
// value is a number in quotes has the type string, and its name is added to `quoted_numbers`. Throws Error, with the
// file and the line.
void read_json_dump(const Path& path, const ListingKind& kind, std::string text, std::set<std::string>& quoted_numbers,
                    const rm::RecordVisitor& visit);

}  // namespace lanai::openpbs
