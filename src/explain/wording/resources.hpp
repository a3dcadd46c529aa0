// Words for what a job needs, and for what the nodes have against it.
#pragma once

#include <string>

#include "explain/view.hpp"

namespace lanai {

// "Needs 8 processors ...; 2 of them can be had now. Of 6 nodes, 2 lack feature fast, ..."
const std::string& describe_room(const View& view, JobIndex index);
// For a job that could never run: the chief obstacle, without numbers that change. "no node has enough memory".
std::string chief_lack(const View& view, JobIndex index, NeverFits never);
// What a reservation waits for: ", when job 7 reaches its walltime". May be empty.
std::string awaited(const View& view, const Job& reader, const Reserved& reserved);
// For one node: "lacks feature fast".
std::string describe_node(const View& view, const NodeReport& report);

}  // namespace lanai
