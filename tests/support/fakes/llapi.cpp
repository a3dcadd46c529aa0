// A fake of LoadLeveler's library, which relays each call to the test (see relay.hpp). A LoadLeveler object is a JSON
// object, keyed by the numbers of the Specifications in llapi.h.
extern "C" {
#include <llapi.h>
}

#include <cstring>
#include <set>

#include "relay.hpp"

namespace {

using relay::Json;

constexpr int cannot_connect = -9;

Json call_once(const Json& message, const Json& otherwise) {
  const int connection = relay::connect_to_test();
  auto answer = relay::call(connection, message);
  ::close(connection);
  return answer.is_null() ? otherwise : answer;
}

// The next element of the list parent[key], or null at its end. The cursor is stored in `parent` too.
Json* next_of(Json& parent, const std::string& key, bool from_start) {
  auto& cursor = parent["cursor " + key];
  cursor = from_start ? 0 : cursor.get<std::size_t>() + 1;
  return cursor < parent[key].size() ? &parent[key][cursor.get<std::size_t>()] : nullptr;
}

template <typename Value>
int store_result(void* result, Value value) {
  *static_cast<Value*>(result) = value;
  return 0;
}

char** copied_list(const Json& texts) {
  auto** const list = static_cast<char**>(std::calloc(texts.size() + 1, sizeof(char*)));
  for (std::size_t place = 0; place < texts.size(); ++place)
    list[place] = ::strdup(texts[place].get<std::string>().c_str());
  return list;
}

Json step_of(const auto& info) {
  return {info.version_num, info.StepId.from_host, info.StepId.cluster, info.StepId.proc};
}

}  // namespace

LL_element* ll_query(QueryType type) { return new Json{{"type", type}}; }

int ll_set_request(LL_element* query, QueryFlags /*flags*/, char** /*filter*/, DataFilter /*data*/) {
  return query != nullptr ? 0 : -1;
}

LL_element* ll_get_objs(LL_element* query, Daemon /*daemon*/, char* /*host*/, int* count, int* error) {
  auto& state = *static_cast<Json*>(query);
  const auto answer = call_once({"query", state["type"]}, cannot_connect);
  *error = answer.is_number() ? answer.get<int>() : 0;
  state["objects"] = answer.is_array() ? answer : Json::array();
  *count = static_cast<int>(state["objects"].size());
  return next_of(state, "objects", true);
}

LL_element* ll_next_obj(LL_element* query) { return next_of(*static_cast<Json*>(query), "objects", false); }

int ll_get_data(LL_element* object, Specifications what, void* result) {
  static const std::set<int> list_starts{200, 401, 404, 455, 830, 1001, 1401, 1406, 2800};
  static const std::set<int> int64_fields{207, 414, 432, 433, 484, 841, 842, 843, 2903, 3002};
  if (object == nullptr) return -1;
  auto& fields = *static_cast<Json*>(object);
  const int number = what;
  if (list_starts.contains(number)) return store_result<void*>(result, next_of(fields, std::to_string(number), true));
  if (list_starts.contains(number - 1))
    return store_result<void*>(result, next_of(fields, std::to_string(number - 1), false));
  auto& value = fields[std::to_string(number)];
  if (value.is_null()) return -2;
  if (value.is_object()) return store_result<void*>(result, &value);
  if (value.is_array()) return store_result(result, copied_list(value));
  if (value.is_string()) return store_result(result, ::strdup(value.get<std::string>().c_str()));
  if (value.is_number_float()) return store_result(result, value.get<double>());
  return int64_fields.contains(number) ? store_result(result, value.get<std::int64_t>())
                                       : store_result(result, value.get<int>());
}

int ll_free_objs(LL_element* query) { return static_cast<Json*>(query)->erase("objects") > 0 ? 0 : -1; }

int ll_deallocate(LL_element* query) {
  delete static_cast<Json*>(query);
  return 0;
}

int ll_start_job_ext(FakeStart* info) {
  auto hosts = Json::array();
  for (char* const* host = info->nodeList; *host != nullptr; ++host) hosts.push_back(*host);
  auto networks = Json::array();
#if FAKE_VERSION >= 410
  for (int place = 0; place < info->networkUsageCount; ++place) {
    const auto& each = info->networkUsage[place];
    networks.push_back({each.network_type, each.protocol, each.subsystem, each.windows_per_instance,
                        each.instances_per_task, each.exclusive});
  }
#endif
  return call_once({"start", step_of(*info), hosts, networks}, -2).get<int>();
}

int ll_terminate_job(FakeTerminate* info) { return call_once({"terminate", step_of(*info), info->msg}, -2).get<int>(); }
