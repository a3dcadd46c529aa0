// Turns the model's values into JSON and back, losing nothing. It is slow to compile, so one file includes it.
#pragma once

#include <nlohmann/json.hpp>
#include <type_traits>

#include "base/boxed.hpp"
#include "base/error.hpp"
#include "base/flag_set.hpp"
#include "base/name.hpp"
#include "base/text.hpp"
#include "base/time.hpp"
#include "model/config_location.hpp"
#include "model/resources.hpp"

// Names all the members of a struct, in their order. One that is left out is an error of compilation.
#define LANAI_RECORD(Type, ...)                             \
  template <>                                               \
  struct Record<Type> {                                     \
    static constexpr std::string_view names = #__VA_ARGS__; \
    static auto members(auto& record) {                     \
      auto& [__VA_ARGS__] = record;                         \
      return std::tie(__VA_ARGS__);                         \
    }                                                       \
  }

// Names all the members of an enum.
#define LANAI_ENUM(Type, ...)                               \
  template <>                                               \
  struct Words<Type> {                                      \
    using enum Type;                                        \
    static constexpr std::string_view names = #__VA_ARGS__; \
    static constexpr std::array values{__VA_ARGS__};        \
  }

namespace lanai::dump {

using Json = nlohmann::ordered_json;

template <typename Type>
struct Record;
template <typename Type>
struct Words;

template <typename Description>
const std::vector<std::string_view>& names_in() {
  static const auto names = split(Description::names, ", ");
  return names;
}

[[gnu::noinline]] inline void expect(bool is_so, std::string_view what) {
  if (!is_so) throw Error{"{} was expected", what};
}

// Each specialisation has `static Json write(const Value&)` and `static Value read(const Json&)`, which throws Error.
// What is called for each member is kept out of line: inlined hundreds of times, it takes minutes to compile.
template <typename Value>
struct Codec;

template <typename Value>
[[gnu::noinline]] Json encode(const Value& value) {
  return Codec<Value>::write(value);
}

template <typename Value>
[[gnu::noinline]] Value decode(const Json& json) {
  return Codec<Value>::read(json);
}

template <>
struct Codec<bool> {
  static Json write(bool value) { return value; }
  static bool read(const Json& json) {
    expect(json.is_boolean(), "true or false");
    return json.get<bool>();
  }
};

template <>
struct Codec<double> {
  static Json write(double value) { return value; }
  static double read(const Json& json) {
    expect(json.is_number(), "a number");
    return json.get<double>();
  }
};

template <std::signed_integral Value>
struct Codec<Value> {
  static Json write(Value value) { return value; }
  static Value read(const Json& json) {
    const bool fits = json.is_number_unsigned()
                          ? std::in_range<Value>(json.get<std::uint64_t>())
                          : json.is_number_integer() && std::in_range<Value>(json.get<std::int64_t>());
    expect(fits, "a whole number");
    return json.get<Value>();
  }
};

// JSON has no string for bytes that are not UTF-8, so text that is not all printable is a list of its bytes.
template <>
struct Codec<std::string> {
  static Json write(std::string_view text) {
    if (is_plain_ascii(text) || printable(text) == text) return text;
    return std::vector<unsigned char>{text.begin(), text.end()};
  }
  static std::string read(const Json& json) {
    if (json.is_string()) return json.get<std::string>();
    expect(json.is_array(), "a string");
    std::string text;
    for (const auto& byte : json) text += static_cast<char>(decode<int>(byte));
    return text;
  }
};

template <>
struct Codec<Name> {
  static Json write(Name name) { return Codec<std::string>::write(name.view()); }
  static Name read(const Json& json) { return Name{decode<std::string>(json)}; }
};

template <>
struct Codec<Seconds> {
  static Json write(Seconds time) { return time.count(); }
  static Seconds read(const Json& json) {
    constexpr std::int64_t longest = std::int64_t{1} << 40U;
    const auto count = decode<std::int64_t>(json);
    expect(count > -longest && count < longest, "a number of seconds");
    return Seconds{count};
  }
};

template <>
struct Codec<Instant> {
  static Json write(Instant time) { return to_epoch(time); }
  static Instant read(const Json& json) { return Instant{decode<Seconds>(json)}; }
};

template <typename Enum>
  requires std::is_enum_v<Enum>
struct Codec<Enum> {
  static constexpr auto values = Words<Enum>::values;
  static Json write(Enum value) {
    return names_in<Words<Enum>>().at(static_cast<std::size_t>(std::ranges::find(values, value) - values.begin()));
  }
  static Enum read(const Json& json) {
    const auto& names = names_in<Words<Enum>>();
    const auto found = std::ranges::find(names, decode<std::string>(json));
    expect(found != names.end(), fmt::format("one of {}", Words<Enum>::names));
    return values.at(static_cast<std::size_t>(found - names.begin()));
  }
};

template <typename Enum>
struct Codec<FlagSet<Enum>> {
  static Json write(FlagSet<Enum> flags) {
    auto json = Json::array();
    for (const auto flag : Words<Enum>::values) {
      if (flags.has(flag)) json.push_back(encode(flag));
    }
    return json;
  }
  static FlagSet<Enum> read(const Json& json) {
    FlagSet<Enum> flags;
    for (const auto flag : decode<std::vector<Enum>>(json)) flags.add(flag);
    return flags;
  }
};

template <typename Value>
struct Codec<std::optional<Value>> {
  static Json write(const std::optional<Value>& value) { return value ? encode(*value) : Json{}; }
  static std::optional<Value> read(const Json& json) {
    return json.is_null() ? std::nullopt : std::optional{decode<Value>(json)};
  }
};

template <typename Value>
struct Codec<std::shared_ptr<const Value>> {
  static Json write(const std::shared_ptr<const Value>& value) { return encode(*value); }
  static auto read(const Json& json) { return std::make_shared<const Value>(decode<Value>(json)); }
};

template <typename Value>
struct Codec<Boxed<Value>> {
  static Json write(const Boxed<Value>& value) { return encode(*value); }
  static Boxed<Value> read(const Json& json) {
    Boxed<Value> value;
    value.edit() = decode<Value>(json);
    return value;
  }
};

template <typename First, typename Second>
struct Codec<std::pair<First, Second>> {
  static Json write(const std::pair<First, Second>& pair) {
    return Json::array({encode(pair.first), encode(pair.second)});
  }
  static std::pair<First, Second> read(const Json& json) {
    expect(json.is_array() && json.size() == 2, "a list of two");
    return {decode<std::remove_const_t<First>>(json[0]), decode<Second>(json[1])};
  }
};

template <typename Value>
struct Codec<Sourced<Value>> {
  static Json write(const Sourced<Value>& sourced) { return encode(std::pair{sourced.value, sourced.origin}); }
  static Sourced<Value> read(const Json& json) {
    auto [value, origin] = decode<std::pair<Value, ConfigLocation>>(json);
    return {std::move(value), origin};
  }
};

// A map is a list of pairs.
template <typename List>
  requires requires(List list) { list.insert(list.end(), *list.begin()); }
struct Codec<List> {
  static Json write(const List& list) {
    auto json = Json::array();
    for (const auto& each : list) json.push_back(encode(each));
    return json;
  }
  static List read(const Json& json) {
    expect(json.is_array(), "a list");
    List list;
    for (const auto& each : json) list.insert(list.end(), decode<typename List::value_type>(each));
    return list;
  }
};

template <>
struct Codec<Resources> {
  using Entries = std::vector<std::pair<Name, Amount>>;
  static Json write(const Resources& resources) {
    Entries entries;
    for (const auto& [name, amount] : resources) entries.emplace_back(name, amount);
    return encode(entries);
  }
  // An entry of nothing is kept: a node that reports no disk differs from one that does not report.
  static Resources read(const Json& json) {
    Resources resources;
    for (const auto& [name, amount] : decode<Entries>(json)) {
      expect(resources[name] == 0 && amount >= 0, "one amount of each resource, and none below 0,");
      resources.add(name, 1);
      resources.add(name, amount - 1);
    }
    return resources;
  }
};

template <typename Member>
[[gnu::noinline]] void write_member(Json& object, std::string_view name, const Member& member, const Member& usual) {
  if (auto written = encode(member); written != encode(usual)) object[name] = std::move(written);
}

template <typename Member>
[[gnu::noinline]] void read_member(const Json& object, std::string_view name, Member& member) {
  try {
    if (const auto found = object.find(name); found != object.end()) member = decode<Member>(*found);
  } catch (const Error& error) {
    throw Error{"{}: {}", name, error.what()};
  }
}

[[gnu::noinline]] inline void require_object_of(const std::vector<std::string_view>& names, const Json& json) {
  expect(json.is_object(), "an object");
  for (const auto& each : json.items()) {
    if (std::ranges::count(names, each.key()) == 0) throw Error{"'{}' is no field", each.key()};
  }
}

// A member that has its default is left out, so a later release may add members.
template <typename Value>
  requires requires { Record<Value>::names; }
struct Codec<Value> {
  static Json write(const Value& record) {
    static const Value blank{};
    const auto members = Record<Value>::members(record);
    const auto defaults = Record<Value>::members(blank);
    const auto& names = names_in<Record<Value>>();
    auto json = Json::object();
    [&]<std::size_t... Place>(std::index_sequence<Place...> /*places*/) {
      (write_member(json, names[Place], std::get<Place>(members), std::get<Place>(defaults)), ...);
    }(std::make_index_sequence<std::tuple_size_v<decltype(members)>>{});
    return json;
  }
  static Value read(const Json& json) {
    const auto& names = names_in<Record<Value>>();
    require_object_of(names, json);
    Value record{};
    auto name = names.begin();
    std::apply([&](auto&... member) { (read_member(json, *name++, member), ...); }, Record<Value>::members(record));
    return record;
  }
};

}  // namespace lanai::dump
