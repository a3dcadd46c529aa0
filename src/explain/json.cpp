#include "explain/json.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>
#include <type_traits>

#include "base/error.hpp"
#include "base/text.hpp"

namespace lanai {
namespace {

using Json = nlohmann::ordered_json;

constexpr std::size_t usual_length = 1000;

template <typename Value, typename Type>
concept OfType = std::is_same_v<std::remove_const_t<Value>, Type>;

// Each type names its fields once, for both reading and writing.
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
  field("partition", job.partition);
  field("partition_mask", job.partition_mask);
  field("node_findings", job.node_findings);
}

void fields(OfType<RequestPart> auto& part, const auto& field) {
  field("tasks", part.tasks);
  field("each", part.each);
  field("node_count", part.node_count);
  field("host", part.host);
  field("features", part.features);
}

void fields(OfType<QueueReport> auto& queue, const auto& field) {
  field("procs_up", queue.procs_up);
  field("procs_active", queue.procs_active);
  field("nodes_up", queue.nodes_up);
  field("nodes_active", queue.nodes_active);
  field("procs_reserved", queue.procs_reserved);
  field("jobs", queue.jobs);
}

void fields(OfType<Circumstances> auto& circumstances, const auto& field) {
  field("now", circumstances.now);
  field("age", circumstances.age);
  field("notices", circumstances.notices);
}

void fields(OfType<HoldRequest> auto& request, const auto& field) {
  field("action", request.action);
  field("holds", request.holds);
  field("jobs", request.jobs);
}

void fields(OfType<PriorityRequest> auto& request, const auto& field) {
  field("priority", request.priority);
  field("relative", request.relative);
  field("jobs", request.jobs);
}

void fields(OfType<ReservationRequest> auto& request, const auto& field) {
  field("nodes", request.nodes);
  field("start", request.start);
  field("end", request.end);
  field("name", request.name);
  field("users", request.users);
  field("groups", request.groups);
  field("accounts", request.accounts);
  field("classes", request.classes);
  field("qos", request.qos);
  field("job_attributes", request.job_attributes);
  field("features", request.features);
  field("partition", request.partition);
  field("resources", request.resources);
  field("flags", request.flags);
}

void fields(OfType<ReleaseRequest> auto& request, const auto& field) { field("reservations", request.reservations); }

void fields(OfType<ReservationSummary> auto& reservation, const auto& field) {
  field("id", reservation.id);
  field("kind", reservation.kind);
  field("job_state", reservation.job_state);
  field("start", reservation.start);
  field("end", reservation.end);
  field("procs", reservation.procs);
  field("tasks", reservation.tasks);
  field("source", reservation.source);
}

void fields(OfType<ReservationReport> auto& report, const auto& field) {
  field("procs_reserved", report.procs_reserved);
  field("reservations", report.reservations);
}

void fields(OfType<HoldResult> auto& result, const auto& field) { field("jobs", result.jobs); }
void fields(OfType<Failure> auto& failure, const auto& field) { field("error", failure.error); }

void fields(const ParameterReport& parameter, const auto& field) {
  field("name", parameter.name);
  field("status", parameter.status);
  field("text", parameter.text);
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
concept List = requires(Value value) { value.emplace_back(); };

template <typename Value>
constexpr bool may_omit_fields = std::is_same_v<Value, ReservationRequest>;
template <typename Value>
concept FromDaemon = requires(Value value) { value.circumstances; };

// The library has the last word on whatever needs escaping, and on fractions.
void encode_by_library(const Json& value, std::string& text) {
  text += value.dump(-1, ' ', false, Json::error_handler_t::replace);
}

void encode_text(std::string_view value, std::string& text) {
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
  } else if constexpr (std::is_same_v<Value, bool>) {
    text += value ? "true" : "false";
  } else if constexpr (std::is_integral_v<Value>) {
    const fmt::format_int digits{value};
    text.append(digits.data(), digits.size());
  } else if constexpr (Plain<Value>) {
    encode_by_library(value, text);
  } else if constexpr (Optional<Value>) {
    value ? encode(*value, text) : void(text += "null");
  } else if constexpr (List<Value> && !Pairs<Value>) {
    text += '[';
    for (const auto& item : value) {
      encode(item, text);
      text += ',';
    }
    close(']');
  } else {
    text += '{';
    members(value, [&](const auto& name, const auto& item) {
      if constexpr (Pairs<Value>) {
        encode_text(name, text);
        text += ':';
      } else {
        text += '"';
        text += std::string_view{name, sizeof name - 1};
        text += '"';
        text += ':';
      }
      encode(item, text);
      text += ',';
    });
    close('}');
  }
}

template <typename Value>
void decode(const Json& json, Value& value) {
  if constexpr (Plain<Value>) {
    json.get_to(value);
  } else if constexpr (Optional<Value>) {
    if (!json.is_null()) json.get_to(value.emplace());
  } else if constexpr (Pairs<Value>) {
    for (const auto& [name, item] : json.get_ref<const Json::object_t&>()) {
      value.emplace_back(name, item.template get<typename Value::value_type::second_type>());
    }
  } else if constexpr (List<Value>) {
    if (!json.is_array()) throw Error{"a list was expected"};
    for (const auto& item : json) decode(item, value.emplace_back());
  } else {
    std::size_t found = 0;
    fields(value, [&](const char* name, auto& item) {
      try {
        if (!json.contains(name) && !may_omit_fields<Value>) throw Error{"it is missing"};
        if (json.contains(name)) decode(json.at(name), item);
        found += json.count(name);
      } catch (const std::exception& error) {
        throw Error{"field '{}': {}", name, error.what()};
      }
    });
    // A misspelt "end" must not make a reservation that has none.
    if (may_omit_fields<Value> && found < json.size()) throw Error{"it has a field that is not known"};
  }
}

// For what clients send. No request nests deeply, and copying a deep value would exhaust the stack.
bool is_shallow(int depth, Json::parse_event_t /*unused*/, Json& /*unused*/) {
  constexpr int max_depth = 16;
  if (depth > max_depth) throw Error{"the JSON nests more than {} deep", max_depth};
  return true;
}

}  // namespace

template <typename Value>
std::string to_json(const Value& value) {
  std::string text;
  text.reserve(usual_length);
  encode(value, text);
  return text;
}

template <typename Value>
Value from_json(std::string_view text) {
  const auto json = Json::parse(text, FromDaemon<Value> ? nullptr : is_shallow, false);
  if (json.is_discarded()) throw Error{"the text is not JSON"};
  Value value;
  decode(json, value);
  return value;
}

template std::string to_json(const JobDetail&);
template std::string to_json(const Answer<JobDetail>&);
template std::string to_json(const Answer<QueueReport>&);
template std::string to_json(const Answer<HoldResult>&);
template std::string to_json(const HoldRequest&);
template std::string to_json(const PriorityRequest&);
template std::string to_json(const ReservationRequest&);
template std::string to_json(const ReleaseRequest&);
template std::string to_json(const Answer<ReservationReport>&);
template std::string to_json(const Failure&);
template std::string to_json(const Diagnostics&);
template std::string to_json(const std::vector<ParameterReport>&);
template Answer<JobDetail> from_json(std::string_view);
template Answer<QueueReport> from_json(std::string_view);
template Answer<HoldResult> from_json(std::string_view);
template HoldRequest from_json(std::string_view);
template PriorityRequest from_json(std::string_view);
template ReservationRequest from_json(std::string_view);
template ReleaseRequest from_json(std::string_view);
template Answer<ReservationReport> from_json(std::string_view);
template Failure from_json(std::string_view);

}  // namespace lanai
