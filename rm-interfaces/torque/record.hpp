// A job, node, queue or server as TORQUE describes it, whether on the wire or in a dump.
#pragma once

#include <algorithm>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace lanai::torque {

struct Attribute {
  std::string name;
  std::string resource;  // walltime, of Resource_List.walltime
  std::string value;

  friend bool operator==(const Attribute&, const Attribute&) = default;
};

struct Record {
  std::string name;
  std::vector<Attribute> attributes;

  // Empty when it is absent.
  [[nodiscard]] std::string_view get(std::string_view attribute, std::string_view resource = "") const {
    const auto found = std::ranges::find_if(
        attributes, [&](const Attribute& each) { return each.name == attribute && each.resource == resource; });
    return found != attributes.end() ? std::string_view{found->value} : "";
  }
};

// The record is valid only during the call, so that long lists are never held whole.
using RecordVisitor = std::function<void(const Record&)>;

inline bool is_true(std::string_view value) { return value == "True" || value == "true" || value == "1"; }

}  // namespace lanai::torque
