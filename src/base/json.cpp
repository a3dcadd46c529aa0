#include "base/json.hpp"

namespace lanai {

const JsonValue* PlainJsonDecoder::find_field(const JsonValue& object, std::string_view name, bool may_be_missing) {
  const auto* field = object.find(name);
  if (field == nullptr && !may_be_missing) throw Error{"it is missing"};
  return field;
}

void PlainJsonDecoder::throw_in_field(std::string_view name, const Error& error) {
  throw Error{"field '{}': {}", name, error.what()};
}

void PlainJsonDecoder::refuse_unknown_fields(const JsonValue& object, const std::vector<std::string_view>& names) {
  if (object.find_other_than(names) != nullptr) throw Error{"it has a field that is not known"};
}

}  // namespace lanai
