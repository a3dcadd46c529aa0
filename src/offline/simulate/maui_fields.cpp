#include "offline/simulate/maui_fields.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/size.hpp"
#include "base/text.hpp"
#include "model/request.hpp"
#include "offline/simulate/log_format.hpp"

namespace lanai::simulate {

bool MauiFields::parse(std::string_view line, std::size_t count) {
  split_fields(line, fields_);
  if (fields_.empty() || fields_.front().starts_with('#')) return false;
  if (fields_.front() == "VERSION") {
    if (fields_.size() == 2 && fields_.back() == "230") return false;
    throw Error{"only traces of VERSION 230 can be read, and this says {}", quote(line)};
  }
  if (fields_.size() == count) return true;
  throw Error{"a record has {} fields, and this has {}{}", count, fields_.size(),
              fields_.size() < count ? "; was it cut short?" : ""};
}

std::string_view MauiFields::text(std::size_t field) const {
  return fields_[field - 1] == "[NONE]" ? "" : fields_[field - 1];
}

Amount MauiFields::count(std::size_t field, Amount least) const {
  const auto number = parse_integer(text(field));
  if (!number || *number < least || *number > max_procs_per_job) refuse(field, "a count");
  return *number;
}

Instant MauiFields::time(std::size_t field) const {
  const auto instant = parse_epoch(text(field));
  if (!instant) refuse(field, "a time");
  return *instant;
}

Amount MauiFields::size(std::size_t field) const {
  if (const auto megabytes = parse_integer(text(field))) {
    return std::clamp<Amount>(*megabytes, 0, largest_size / megabyte) * megabyte;
  }
  const auto bytes = parse_size(text(field));
  if (!bytes) refuse(field, "a size");
  return *bytes;
}

std::vector<Name> MauiFields::names(std::size_t field) const {
  std::vector<Name> found;
  for (const auto item : split(text(field), "[]")) found.emplace_back(cut(item, ":").first);
  return found;
}

void MauiFields::refuse(std::size_t field, std::string_view expected) const {
  throw Error{"field {} is {}, and not {}", field, quote(fields_[field - 1]), expected};
}

}  // namespace lanai::simulate
