// The templates behind to_json and from_json. They are slow to compile, so only the files that instantiate them have
// this.
#pragma once

#include <fmt/format.h>

#include <array>
#include <cmath>
#include <limits>
#include <nlohmann/json.hpp>
#include <type_traits>
#include <utility>

#include "base/error.hpp"
#include "base/text.hpp"
#include "protocol/json.hpp"

namespace lanai {
namespace codec {

using Json = nlohmann::ordered_json;

inline constexpr std::size_t usual_length = 1000;

template <typename Value, typename Type>
concept OfType = std::is_same_v<std::remove_const_t<Value>, Type>;

// A job has more fields than LANAI_FIELDS can name: one is `class`, and a JobDetail has those of its base.
void summary_fields(auto& job, const auto& field) {
  field("id", job.id);
  field("state", job.state);
  field("priority", job.priority);
  field("start", job.start);
  field("nodes", job.nodes);
  field("holds", job.holds);
  field("reason", job.reason);
  field("message", job.message);
  field("maui_state", job.maui_state);
  field("user", job.user);
  field("group", job.group);
  field("account", job.account);
  field("class", job.queue);
  field("qos", job.qos);
  field("procs", job.procs);
  field("walltime", job.walltime);
  field("submitted", job.submitted);
  field("eligible", job.eligible);
  field("cpu_time", job.cpu_time);
  field("backfilled", job.backfilled);
  field("preemptible", job.preemptible);
  field("over_soft_limit", job.over_soft_limit);
  field("partition", job.partition);
}

void fields(OfType<JobSummary> auto& job, const auto& field) { summary_fields(job, field); }

void fields(OfType<JobDetail> auto& job, const auto& field) {
  summary_fields(job, field);
  field("why", job.why);
  field("name", job.name);
  field("request", job.request);
  field("arch", job.arch);
  field("opsys", job.opsys);
  field("exclusive", job.exclusive);
  field("rerunnable", job.rerunnable);
  field("processor_equivalents", job.processor_equivalents);
  field("start_count", job.start_count);
  field("defer_count", job.defer_count);
  field("bypass_count", job.bypass_count);
  field("flags", job.flags);
  field("partition_mask", job.partition_mask);
  field("node_findings", job.node_findings);
  field("expected_run", job.expected_run);
  field("expected_start", job.expected_start);
}

template <typename Value>
constexpr auto names_of_fields = [] {
  std::array<std::string_view, std::tuple_size_v<decltype(std::declval<Value>().fields())>> names;
  auto rest = Value::field_names;
  for (auto& name : names) {
    const auto end = std::min(rest.find(','), rest.size());
    name = rest.substr(0, end);
    rest.remove_prefix(std::min(end + 2, rest.size()));
  }
  return names;
}();

template <typename Value>
  requires requires { Value::field_names; }
void fields(Value& value, const auto& field) {
  const auto* name = names_of_fields<std::remove_const_t<Value>>.data();
  std::apply([&](auto&... each) { (field(*name++, each), ...); }, value.fields());
}

void fields(const Diagnostic& diagnostic, const auto& field) {
  field("file", printable(diagnostic.file.view()));
  field("line", diagnostic.line);
  field("severity", std::string{to_string(diagnostic.severity)});
  field("message", printable(diagnostic.message));
  field("unsafe", diagnostic.unsafe);
}

template <typename Value>
  requires requires(Value value) { value.circumstances; }
void fields(Value& answer, const auto& field) {
  fields(answer.circumstances, field);
  fields(answer.report, field);
}

template <typename Value>
concept Plain = std::is_arithmetic_v<Value> || std::is_same_v<Value, std::string>;
template <typename Value>
concept Optional = requires(Value value) { value.has_value(); };
template <typename Value>
concept Pairs = requires(Value value) { value.front().second; };
template <typename Value>
concept Sequence = requires(Value value) { value.emplace_back(); };

template <typename Value>
concept MayOmitFields = Value::may_omit_fields;
template <typename Value>
concept FromDaemon = requires(Value value) { value.circumstances; };

// The library has the last word on whatever needs escaping, and on fractions.
inline void encode_by_library(const Json& value, std::string& text) {
  text += value.dump(-1, ' ', false, Json::error_handler_t::replace);
}

inline void encode_text(std::string_view value, std::string& text) {
  if (is_plain_ascii(value) && value.find('"') == std::string_view::npos &&
      value.find('\\') == std::string_view::npos) {
    text += '"';
    text += value;
    text += '"';
  } else {
    encode_by_library(value, text);
  }
}

template <typename Value>
void members(const Value& value, const auto& visit) {
  if constexpr (Pairs<Value>) {
    for (const auto& [name, item] : value) visit(name, item);
  } else {
    fields(value, visit);
  }
}

// Straight into the text: a tree of a long queue would take ten times the memory, and most of the time.
template <typename Value>
void encode(const Value& value, std::string& text) {
  const auto close = [&](char bracket) { text.back() == ',' ? void(text.back() = bracket) : text.push_back(bracket); };
  if constexpr (std::is_same_v<Value, std::string>) {
    encode_text(value, text);
  } else if constexpr (std::is_same_v<Value, Cell>) {
    text += value.json;
  } else if constexpr (std::is_same_v<Value, bool>) {
    text += value ? "true" : "false";
  } else if constexpr (std::is_integral_v<Value>) {
    const fmt::format_int digits{value};
    text.append(digits.data(), digits.size());
  } else if constexpr (Plain<Value>) {
    encode_by_library(value, text);
  } else if constexpr (Optional<Value>) {
    value ? encode(*value, text) : void(text += "null");
  } else if constexpr (Sequence<Value> && !Pairs<Value>) {
    text += '[';
    for (const auto& item : value) {
      encode(item, text);
      text += ',';
    }
    close(']');
  } else {
    text += '{';
    members(value, [&](std::string_view name, const auto& item) {
      if constexpr (Pairs<Value>) {
        encode_text(name, text);
        text += ':';
      } else {
        text += '"';
        text += name;
        text += '"';
        text += ':';
      }
      encode(item, text);
      text += ',';
    });
    close('}');
  }
}

inline const Json* find_field(const Json& json, std::string_view name) {
  if (!json.is_object()) return nullptr;
  for (const auto& [key, item] : json.get_ref<const Json::object_t&>()) {
    if (key == name) return &item;
  }
  return nullptr;
}

template <typename Value>
void decode(const Json& json, Value& value);

// The library would cut 2.9 to 2, and wrap 2^64 - 1 round to -1.
template <typename Integer>
Integer whole_number(const Json& json) {
  constexpr double largest_exact = 9'007'199'254'740'992.0;
  if (json.is_number_unsigned() && std::in_range<Integer>(json.get<std::uint64_t>())) return json.get<Integer>();
  const bool is_whole = json.is_number_float() ? std::abs(json.get<double>()) < largest_exact &&
                                                     std::trunc(json.get<double>()) == json.get<double>()
                                               : json.is_number_integer() && !json.is_number_unsigned();
  if (is_whole && std::in_range<Integer>(json.get<std::int64_t>())) return json.get<Integer>();
  throw Error{"a whole number from {} to {} was expected", std::numeric_limits<Integer>::min(),
              std::numeric_limits<Integer>::max()};
}

template <typename Value>
void decode_fields(const Json& json, Value& value) {
  std::size_t found = 0;
  fields(value, [&](std::string_view name, auto& item) {
    try {
      const auto* field = find_field(json, name);
      if (field == nullptr && !MayOmitFields<Value>) throw Error{"it is missing"};
      if (field == nullptr) return;
      decode(*field, item);
      ++found;
    } catch (const std::exception& error) {
      throw Error{"field '{}': {}", name, error.what()};
    }
  });
  // A misspelt "end" must not make a reservation that has none.
  if (MayOmitFields<Value> && found < json.size()) throw Error{"it has a field that is not known"};
}

template <typename Value>
void decode(const Json& json, Value& value) {
  if constexpr (std::is_integral_v<Value> && !std::is_same_v<Value, bool>) {
    value = whole_number<Value>(json);
  } else if constexpr (Plain<Value>) {
    if (json.is_boolean() != std::is_same_v<Value, bool>) throw Error{"{} has the wrong type", json.dump()};
    json.get_to(value);
  } else if constexpr (std::is_same_v<Value, Cell>) {
    encode_by_library(json, value.json);
  } else if constexpr (Optional<Value>) {
    if (!json.is_null()) decode(json, value.emplace());
  } else if constexpr (Pairs<Value>) {
    for (const auto& [name, item] : json.get_ref<const Json::object_t&>()) {
      decode(item, value.emplace_back(name, typename Value::value_type::second_type{}).second);
    }
  } else if constexpr (Sequence<Value>) {
    if (!json.is_array()) throw Error{"a list was expected"};
    for (const auto& item : json) decode(item, value.emplace_back());
  } else {
    decode_fields(json, value);
  }
}

// For what clients send. No request nests deeply, and copying a deep value would exhaust the stack.
inline bool is_shallow(int depth, Json::parse_event_t /*unused*/, Json& /*unused*/) {
  constexpr int max_depth = 16;
  if (depth > max_depth) throw Error{"the JSON nests more than {} deep", max_depth};
  return true;
}

}  // namespace codec

template <typename Value>
std::string to_json(const Value& value) {
  std::string text;
  text.reserve(codec::usual_length);
  codec::encode(value, text);
  return text;
}

template <typename Value>
Value from_json(std::string_view text) {
  const auto json = codec::Json::parse(text, codec::FromDaemon<Value> ? nullptr : codec::is_shallow, false);
  if (json.is_discarded()) throw Error{"the text is not JSON"};
  Value value;
  codec::decode(json, value);
  return value;
}

#define LANAI_BOTH_WAYS(...)                        \
  template std::string to_json(const __VA_ARGS__&); \
  template __VA_ARGS__ from_json(std::string_view)
#define LANAI_REPORT(Report)                   \
  template std::string to_json(const Report&); \
  LANAI_BOTH_WAYS(Answer<Report>)

}  // namespace lanai
