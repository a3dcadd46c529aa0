// What an OpenPBS job asks for: Resource_List.select and Resource_List.place.
#pragma once

#include <string_view>

#include "model/request.hpp"

namespace lanai::openpbs {

// Of a chunk's resources, it reads ncpus, mem, vmem, ngpus, arch, host and vnode, and takes any other that is True for
// a feature. Throws Error, quoting what is unreadable.
Request read_select(std::string_view select, std::string_view place);

}  // namespace lanai::openpbs
