// Writes values as JSON, and reads them back, from one description of each record's fields.
#pragma once

#include <nlohmann/json.hpp>
#include <set>
#include <span>

#include "base/error.hpp"
#include "base/flag_set.hpp"
#include "base/size.hpp"
#include "base/text.hpp"
#include "base/time.hpp"
#include "model/config_location.hpp"
#include "model/resources.hpp"

namespace lanai::child {

using Json = nlohmann::json;
using Words = std::span<const std::string_view>;

// A record type has `void describe(Fields&, Record&)`, which names each field to this. What has its default value is
// not written, and what is absent or null keeps the value that it has.
class Fields {
 public:
  static Fields writing(Json& object) { return {object, nullptr}; }
  // It takes each field out of the object, so that what is left is unknown.
  static Fields reading(Json& object, std::set<std::string>& unknown) {
    if (!object.is_object()) throw Error{"an object was expected"};
    return {object, &unknown};
  }

  [[nodiscard]] bool reads() const { return unknown_ != nullptr; }

  template <typename Value>
  void operator()(const char* name, Value& value, const Value& usual = {}) {
    if (!reads() && !(value == usual)) object_[name] = encode(value);
    take(name, [&](Json& json) { decode(json, value); });
  }
  template <typename Value>
  void required(const char* name, Value& value) {
    if (!reads()) object_[name] = encode(value);
    if (reads() && object_[name].is_null()) throw Error{"'{}' is missing", name};
    take(name, [&](Json& json) { decode(json, value); });
  }
  // Every other integer is from 0 to `largest_size`.
  void signed_integer(const char* name, std::optional<std::int64_t>& value) {
    if (!reads() && value) object_[name] = *value;
    take(name, [&](Json& json) { value = integer(json, -largest_size, largest_size); });
  }
  // `words` are in the order of the enum.
  template <typename Enum>
  void word(const char* name, Enum& member, Words words) {
    if (!reads()) object_[name] = words[static_cast<std::size_t>(member)];
    take(name, [&](Json& json) { member = static_cast<Enum>(place_in(words, json)); });
  }
  template <typename Enum>
  void words(const char* name, FlagSet<Enum>& flags, Words words) {
    for (std::size_t place = 0; !reads() && place < words.size(); ++place) {
      if (flags.has(static_cast<Enum>(place))) object_[name].push_back(words[place]);
    }
    take(name, [&](Json& json) {
      for (const auto& each : list(json)) flags.add(static_cast<Enum>(place_in(words, each)));
    });
  }

  void finish() const {
    if (!reads()) return;
    for (const auto& each : object_.items()) unknown_->insert(each.key());
  }

 private:
  static constexpr std::size_t most_resources = 4096;

  Fields(Json& object, std::set<std::string>* unknown) : object_{object}, unknown_{unknown} {}

  void take(const char* name, const auto& read) {
    const auto found = reads() ? object_.find(name) : object_.end();
    if (found == object_.end()) return;
    try {
      if (!found->is_null()) read(*found);
    } catch (const Error& error) {
      throw Error{"{}: {}", name, error.what()};
    }
    object_.erase(found);
  }

  static void expect(bool is_so, std::string_view what) {
    if (!is_so) throw Error{"{} was expected", what};
  }
  static Json& list(Json& json) {
    expect(json.is_array(), "a list");
    return json;
  }
  static const std::string& text(const Json& json) {
    expect(json.is_string(), "a string");
    return json.get_ref<const std::string&>();
  }
  static std::int64_t integer(const Json& json, std::int64_t least, std::int64_t most) {
    if (json.is_number_integer() && json.get<double>() >= static_cast<double>(least) &&
        json.get<double>() <= static_cast<double>(most))
      return json.get<std::int64_t>();
    throw Error{"a whole number from {} to {} was expected", least, most};
  }
  static std::size_t place_in(Words words, const Json& json) {
    const auto found = std::ranges::find(words, text(json));
    if (found != words.end()) return static_cast<std::size_t>(found - words.begin());
    throw Error{"'{}' is none of {}", text(json), join_as_list({words.begin(), words.end()})};
  }

  static Json encode(bool& value) { return value; }
  static Json encode(double& value) { return value; }
  static Json encode(std::int64_t& value) { return value; }
  static Json encode(std::string& value) { return value; }
  static Json encode(Name& value) { return value.view(); }
  static Json encode(Seconds& value) { return value.count(); }
  static Json encode(Instant& value) { return to_epoch(value); }
  static Json encode(Sourced<Amount>& limit) { return limit.value; }
  static Json encode(Resources& value) {
    auto json = Json::object();
    for (const auto& [name, amount] : value) json[name.str()] = amount;
    return json;
  }
  static Json encode(std::vector<LoadIndex>& indices) {
    auto json = Json::object();
    for (const auto& [name, value] : indices) json[name.str()] = value;
    return json;
  }
  template <typename Value>
  static Json encode(std::optional<Value>& value) {
    return value ? encode(*value) : Json{};
  }
  template <typename Value>
  static Json encode(std::vector<Value>& values) {
    auto json = Json::array();
    for (auto& each : values) json.push_back(encode(each));
    return json;
  }
  static Json encode(auto& record) {
    auto json = Json::object();
    auto fields = writing(json);
    describe(fields, record);
    return json;
  }

  static void decode(Json& json, bool& value) {
    expect(json.is_boolean(), "true or false");
    value = json.get<bool>();
  }
  static void decode(Json& json, double& value) {
    expect(json.is_number() && json.get<double>() >= 0 && json.get<double>() <= 1e9, "a number from 0 to a billion");
    value = json.get<double>();
  }
  static void decode(Json& json, std::int64_t& value) { value = integer(json, 0, largest_size); }
  static void decode(Json& json, std::string& value) { value = text(json); }
  static void decode(Json& json, Name& value) { value = Name{text(json)}; }
  static void decode(Json& json, Seconds& value) { value = std::min(Seconds{integer(json, 0, largest_size)}, forever); }
  static void decode(Json& json, Instant& value) { value = from_epoch(integer(json, 0, to_epoch(end_of_time))); }
  static void decode(Json& json, Sourced<Amount>& limit) { decode(json, limit.value); }
  static void decode(Json& json, Resources& value) {
    expect(json.is_object(), "an object");
    expect(json.size() <= most_resources, "a shorter list of resources");
    value = {};
    value.add(resource::procs, integer(json.value("procs", Json(0)), 0, largest_size));
    json.erase("procs");
    for (const auto& each : json.items()) value.add(Name{each.key()}, integer(each.value(), 0, largest_size));
  }
  static void decode(Json& json, std::vector<LoadIndex>& indices) {
    expect(json.is_object(), "an object");
    for (const auto& each : json.items()) {
      expect(each.value().is_number(), "a number");
      indices.push_back({Name{each.key()}, each.value().get<double>()});
    }
  }
  template <typename Value>
  void decode(Json& json, std::optional<Value>& value) {
    value = Value{};
    decode(json, *value);
  }
  template <typename Value>
  void decode(Json& json, std::vector<Value>& values) {
    values.clear();
    for (auto& each : list(json)) decode(each, values.emplace_back());
  }
  void decode(Json& json, auto& record) {
    auto fields = reading(json, *unknown_);
    describe(fields, record);
    fields.finish();
  }

  Json& object_;
  std::set<std::string>* unknown_;
};

}  // namespace lanai::child
