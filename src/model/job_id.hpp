// The forms of a job's id: 12.head, 12[3].head, LoadLeveler's head.12.0, and any of them after a manager's tag: b:12.
#pragma once

#include <string>
#include <string_view>

#include "base/name.hpp"
#include "base/text.hpp"

namespace lanai {

// Without its server, as Maui shows it. An id that begins with a host's name has no server to leave out.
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

// The first manager's tag is empty, and its ids are its own.
inline std::string tagged(Name tag, std::string_view id) {
  return tag.empty() ? std::string{id} : tag.str().append(":").append(id);
}
inline std::string_view untagged(Name tag, std::string_view id) {
  return tag.empty() ? id : id.substr(tag.view().size() + 1);
}

}  // namespace lanai
