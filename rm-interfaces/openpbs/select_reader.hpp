// What an OpenPBS job asks for: its select and its place.
#pragma once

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

inline Request read_select(std::string_view select, std::string_view place) {
  return request_for(read_chunks(select, {}), place);
}
bool is_exclusive_place(std::string_view place);

}  // namespace lanai::openpbs
