#include "config/setting.hpp"

#include <vector>

#include "base/contains.hpp"
#include "base/text.hpp"
#include "config/parameters/parameters.hpp"

namespace lanai {

// Only the attribute is compared, so that a secret that is written under the wrong family is hidden too.
bool Setting::is_secret() const {
  static const auto secret_attributes = [] {
    std::vector<std::string_view> all;
    for (const auto& parameter : applied_parameters()) {
      if (parameter.has(Trait::secret)) std::ranges::copy(split(parameter.names), std::back_inserter(all));
    }
    return all;
  }();
  return contains(secret_attributes, attribute);
}

}  // namespace lanai
