// Converts between the forms of a job's id: 12.head, the array job 12[3].head, and LoadLeveler's head.12.0. With
// several resource managers, each but the first puts its name (its "tag") before its jobs' ids: b:12.head.
#pragma once

#include <string>
#include <string_view>

#include "base/name.hpp"
#include "base/text.hpp"

namespace lanai {

// The id without its server, as Maui shows it: 12 for 12.head. An id that begins with a host's name stays whole.
inline std::string_view short_job_id(std::string_view id) {
  const auto dot = id.find('.');
  if (dot == std::string_view::npos || !is_digit(id.back())) return id.substr(0, dot);
  const auto own = id.substr(0, dot).substr(id.substr(0, dot).find(':') + 1);
  const bool is_step = !own.empty() && !is_digit(own.front()) && parse_integer(id.substr(id.rfind('.') + 1));
  return is_step ? id : id.substr(0, dot);
}

// 12[].head for 12[3].head, and for 12[].head itself. Empty for a job that is in no array.
inline std::string array_id_of(std::string_view id) {
  const auto [number, rest] = cut(id, "[");
  return rest.empty() ? "" : std::string{number}.append("[]").append(cut(rest, "]").second);
}

// The id with its resource manager's tag in front. The first resource manager's tag is empty, and adds nothing.
inline std::string tagged(Name tag, std::string_view id) {
  return tag.empty() ? std::string{id} : tag.str().append(":").append(id);
}
inline std::string_view untagged(Name tag, std::string_view id) {
  return tag.empty() ? id : id.substr(tag.view().size() + 1);
}

}  // namespace lanai
