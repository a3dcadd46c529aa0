#include "config/parameters/parameters.hpp"

#include "base/text.hpp"
#include "config/parameters/readers.hpp"

namespace lanai {

std::span<const Parameter> applied_parameters() {
  static const auto table = [] {
    std::vector<Parameter> all;
    for (const auto part : {daemon_parameters, manager_parameters, bank_parameters, priority_parameters,
                            fairshare_parameters, limit_parameters, access_parameters, order_parameters,
                            intervention_parameters, node_parameters, reservation_parameters, simulation_parameters}) {
      std::ranges::copy(part(), std::back_inserter(all));
    }
    for (const auto part : {prediction_parameters, monitor_parameters, alert_parameters}) {
      for (const auto& parameter : part()) all.emplace_back(parameter).is_new = true;
    }
    return all;
  }();
  return table;
}

const std::map<std::string, const Parameter*, std::less<>>& parameters_by_key() {
  static const auto by_key = [] {
    std::map<std::string, const Parameter*, std::less<>> all;
    for (const auto table : {applied_parameters(), unapplied_parameters()}) {
      for (const auto& parameter : table) {
        for (const auto name : split(parameter.names)) {
          if (parameter.families.empty()) all.emplace(name, &parameter);
          for (const auto family : split(parameter.families)) {
            all.emplace(std::string{family}.append(".").append(name), &parameter);
          }
        }
      }
    }
    return all;
  }();
  return by_key;
}

bool is_family(std::string_view name) {
  const auto prefix = std::string{name} + ".";
  const auto next = parameters_by_key().lower_bound(prefix);
  return name.ends_with("CFG") && next != parameters_by_key().end() && next->first.starts_with(prefix);
}

}  // namespace lanai
