// What an OpenPBS job asks for: its select and its place.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "model/request.hpp"
#include "openpbs/definitions.hpp"

namespace lanai::openpbs {

// Identical chunks. They may have no processors.
struct Chunks {
  TaskGroup group{.each = {}};
  Name vnode;
  Name arch;
};

// These throw Error, quoting what is unreadable.
std::vector<Chunks> read_chunks(std::string_view select, const Definitions& definitions);
// A group for each kind of chunk, or under place=pack one for them all. A chunk takes at least one processor.
Request request_for(const std::vector<Chunks>& chunks, std::string_view place);

// The job's schedselect. Dumps and logs may lack that, and the chunks of its select then get what the server gave them:
// as the sums in its Resource_List show, or else by the default_chunk of the first of `defaults` that has one.
std::string full_select(const Record& job, std::span<const Record* const> defaults = {});

// For a dump whose Resource_List lacks the server's sums over the job's chunks.
Record with_sums(Record job, std::string_view select);

// For a record with no server at hand.
inline Request read_select(const Record& job) {
  return request_for(read_chunks(full_select(job), {}), job.get("Resource_List", "place"));
}
bool is_exclusive_place(std::string_view place);

}  // namespace lanai::openpbs
