// Picks the AdmissionRules out of the attributes of a PBS server or queue.
#pragma once

#include <algorithm>
#include <array>

#include "base/contains.hpp"
#include "common/rm_record.hpp"
#include "model/manager_info.hpp"

namespace lanai::rm {

// `queue` is empty if the record is the server's. Its rules then also have the setting server_name.
inline AdmissionRules admission_rules_of(AdmissionRules::Server server, Name queue, const Record& record) {
  static constexpr auto names = std::to_array<std::string_view>(
      {"default_queue", "queue_type", "enabled", "from_route_only", "route_destinations", "resources_min",
       "resources_max", "resources_default", "default_chunk", "acl_user_enable", "acl_users", "acl_group_enable",
       "acl_groups", "acl_group_sloppy", "acl_logic_or"});
  AdmissionRules rules{server, queue};
  for (const auto& [name, resource, value] : record.attributes) {
    if (contains(names, name)) rules.settings.push_back({name, resource, value});
  }
  if (queue.empty()) rules.settings.push_back({"server_name", "", record.name});
  return rules;
}

}  // namespace lanai::rm
