// Describes a struct's members, or an enum's enumerators, once and beside their declaration. Every external form (JSON,
// `lanai dump`'s file, SQL columns) is driven by that description, so a new member needs no code anywhere else.
//
//   enum class Hold : std::uint8_t { user, batch };
//   LANAI_ENUM(Hold, user, LANAI_AS(batch, "Batch"))  // at namespace scope, also for an enum nested in a struct
//
//   struct JobLine {
//     std::string id;
//     std::string queue;
//     LANAI_FIELDS(id, LANAI_AS(queue, "class"))
//   };
//
//   for_each_field(line, [](std::string_view name, const auto& value) { ... });  // "id", then "class"
//   enum_word(Hold::batch) == "Batch";  enum_from_word<Hold>("user") == Hold::user;
//
// A list must name every member in the order of declaration; one that does not fails to compile where it is used. The
// names are public formats: to rename a member, keep its external name with LANAI_AS.
#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "base/flag_set.hpp"

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and names

// Inside an aggregate: lists its members, which makes it a DescribedRecord.
#define LANAI_FIELDS(...)                                  \
  static constexpr const char* field_names = #__VA_ARGS__; \
  void visit_members(const auto& member_visitor) const { member_visitor(__VA_ARGS__); }

// After an enum whose values count from 0: lists its enumerators, which makes it a DescribedEnum.
#define LANAI_ENUM(Type, ...)                                                       \
  [[maybe_unused]] constexpr auto describe_enum(Type /*unused*/) {                  \
    using enum Type;                                                                \
    return ::lanai::record_detail::EnumList{#__VA_ARGS__, std::array{__VA_ARGS__}}; \
  }

// In either list: gives a member or an enumerator an external name, as a string literal without escapes.
#define LANAI_AS(identifier, external_name) identifier
// In LANAI_FIELDS: a member that is itself a record, and whose fields count as the outer record's own.
#define LANAI_INLINE(member) ::lanai::record_detail::Inlined<decltype(member)>(member)
// First in LANAI_FIELDS: the same for a base class.
#define LANAI_BASE(Base) ::lanai::record_detail::Inlined<Base>(*this)

// NOLINTEND(bugprone-macro-parentheses)

namespace lanai {

template <typename Type>
concept DescribedRecord = requires { Type::field_names; };
template <typename Type>
concept DescribedEnum = std::is_enum_v<Type> && requires(Type value) { describe_enum(value); };

// Calls visit(std::string_view name, member) for each field, in order. The members are const if the record is.
template <typename Record, typename Visit>
void for_each_field(Record& record, Visit&& visit);

// What the macros and the functions below are made of.
namespace record_detail {

// The entries of a macro's list. The two vectors differ where LANAI_AS is used.
struct NameList {
  explicit NameList(std::string_view macro_arguments);
  std::vector<std::string_view> identifiers;
  std::vector<std::string_view> external_names;
};

// The index of `name`, or nullopt.
std::optional<std::size_t> index_of(const std::vector<std::string_view>& names, std::string_view name);

template <typename Record>
struct Inlined {
  explicit Inlined(const Record& inner) : record{&inner} {}
  operator const Record&() const { return *record; }
  const Record* record;
};

template <typename Record, typename... Members>
concept ListsEveryMember = requires(const Members&... members) { Record{members...}; } &&
                           !requires(const Members&... members) { Record{members..., {}}; };

template <typename Record>
const NameList& member_names() {
  static const NameList names{Record::field_names};
  return names;
}

// visit_members() is const, so that one function serves readers and writers. These restore the record's constness.
// NOLINTBEGIN(misc-no-recursion): the depth is that of the types
template <bool IsConst, typename Member, typename Visit>
void visit_member(std::string_view name, const Member& member, Visit& visit) {
  visit(name, const_cast<std::conditional_t<IsConst, const Member, Member>&>(member));
}
template <bool IsConst, typename Record, typename Visit>
void visit_member(std::string_view /*name*/, const Inlined<Record>& inlined, Visit& visit) {
  for_each_field(const_cast<std::conditional_t<IsConst, const Record, Record>&>(*inlined.record), visit);
}
// NOLINTEND(misc-no-recursion)

template <typename Values>
struct EnumList {
  constexpr EnumList(const char* macro_arguments, Values enumerators) : names{macro_arguments}, values{enumerators} {}
  const char* names;
  Values values;
};

// GCC and Clang spell a value that has no enumerator as a cast: "[Value = (Hold)2]".
template <auto Value>
consteval bool is_enumerator() {
  const std::string_view signature = __PRETTY_FUNCTION__;
  return signature[signature.find_last_not_of("0123456789]")] != ')';
}

template <typename Enum>
consteval auto checked_values() {
  constexpr auto values = describe_enum(Enum{}).values;
  constexpr bool is_in_order = [](const auto& all) {
    std::size_t expected = 0;
    for (const auto value : all) expected += static_cast<std::size_t>(value) == expected ? 1U : 0U;
    return expected == all.size();
  }(values);
  static_assert(is_in_order && !is_enumerator<static_cast<Enum>(values.size())>(),
                "LANAI_ENUM must list every enumerator, in order");
  return values;
}

}  // namespace record_detail

// NOLINTBEGIN(misc-no-recursion): the depth is that of the types
template <typename Record, typename Visit>
void for_each_field(Record& record, Visit&& visit) {
  using Plain = std::remove_const_t<Record>;
  const auto* name = record_detail::member_names<Plain>().external_names.data();
  record.visit_members([&]<typename... Members>(const Members&... members) {
    static_assert(record_detail::ListsEveryMember<Plain, Members...>, "LANAI_FIELDS must list every member, in order");
    (record_detail::visit_member<std::is_const_v<Record>>(*name++, members, visit), ...);
  });
}
// NOLINTEND(misc-no-recursion)

// Collects the names that for_each_field() passes to it.
struct FieldNameCollector {
  void operator()(std::string_view name, const auto& /*value*/) { names.push_back(name); }
  std::vector<std::string_view> names;
};

// The external names of a record's fields, in order.
template <DescribedRecord Record>
const std::vector<std::string_view>& field_names_of() {
  static const auto names = [] {
    const Record blank{};
    FieldNameCollector collector;
    for_each_field(blank, collector);
    return collector.names;
  }();
  return names;
}

// Every enumerator, in order, as a std::array.
template <DescribedEnum Enum>
inline constexpr auto enum_values = record_detail::checked_values<Enum>();

// The identifiers and the words of all enumerators, in order. A word is the identifier unless LANAI_AS gives another.
template <DescribedEnum Enum>
const record_detail::NameList& enum_names() {
  static_assert(!enum_values<Enum>.empty());
  static const record_detail::NameList names{describe_enum(Enum{}).names};
  return names;
}

template <DescribedEnum Enum>
const std::vector<std::string_view>& enum_words() {
  return enum_names<Enum>().external_names;
}

template <DescribedEnum Enum>
std::string_view enum_word(Enum value) {
  return enum_words<Enum>().at(static_cast<std::size_t>(value));
}

// Nullopt if no enumerator has exactly that word.
template <DescribedEnum Enum>
std::optional<Enum> enum_from_word(std::string_view word) {
  const auto index = record_detail::index_of(enum_words<Enum>(), word);
  return index ? std::optional{static_cast<Enum>(*index)} : std::nullopt;
}

// The words of the flags that are set, in the enum's order.
template <DescribedEnum Enum>
std::vector<std::string> flag_words(FlagSet<Enum> flags) {
  std::vector<std::string> words;
  for (const auto flag : enum_values<Enum>) {
    if (flags.has(flag)) words.emplace_back(enum_word(flag));
  }
  return words;
}

// A field whose keys are data, such as processors by node. It keeps its order, and is an object in JSON.
template <typename Value>
using Named = std::vector<std::pair<std::string, Value>>;

// The value listed under `name`, or Value{} if there is none.
template <typename Value>
Value value_named(const Named<Value>& all, std::string_view name) {
  for (const auto& [each, value] : all) {
    if (each == name) return value;
  }
  return {};
}

}  // namespace lanai
