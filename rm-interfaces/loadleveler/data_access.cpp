#include "loadleveler/data_access.hpp"

#include <cstdlib>
#include <memory>

#include "base/error.hpp"

namespace lanai::loadleveler {
namespace {

constexpr int nothing_matched = -6;

// The meaning of an error code from ll_get_objs; empty if the code is unknown.
std::string_view query_error_text(int code) {
  switch (code) {
    case -1: return "the query is not valid";
    case -2: return "the daemon is not valid";
    case -3: return "the host name is not valid";
    case -4: return "that daemon takes no such request";
    case -5: return "a system error";
    case nothing_matched: return "nothing matched";
    case -7: return "a configuration error";
    case -9: return "cannot connect to the central manager";
    default: return "";
  }
}

// Copies and frees a string that the library allocated.
std::string take_string(char* text) {
  const std::unique_ptr<char, decltype(&std::free)> owned{text, &std::free};
  return text != nullptr ? text : "";
}

}  // namespace

std::optional<Instant> Element::time(Specification what) const {
  const auto time = from_epoch(get<std::time_t>(what));
  return time > Instant{} && time < end_of_time ? std::optional{time} : std::nullopt;
}

std::string Element::text(Specification what) const { return take_string(get<char*>(what)); }

std::vector<std::string> Element::texts(Specification what) const {
  const std::unique_ptr<char*, decltype(&std::free)> list{get<char**>(what), &std::free};
  std::vector<std::string> all;
  for (char* const* each = list.get(); each != nullptr && *each != nullptr; ++each) all.push_back(take_string(*each));
  return all;
}

std::vector<Element> Element::children(Specification first, Specification next) const {
  std::vector<Element> all;
  for (auto* each = get<LL_element*>(first); each != nullptr; each = get<LL_element*>(next)) all.emplace_back(each);
  return all;
}

Query::Query(decltype(JOBS) type) : handle_{ll_query(type)} {
  if (handle_ == nullptr) throw Error{"LoadLeveler: ll_query failed; is this host in its configuration?"};
  int count = 0;
  int fault = ll_set_request(handle_, QUERY_ALL, nullptr, ALL_DATA);
  const bool is_set = fault == 0;
  for (auto* each = is_set ? ll_get_objs(handle_, LL_CM, nullptr, &count, &fault) : nullptr; each != nullptr;
       each = ll_next_obj(handle_))
    objects_.emplace_back(each);
  if (!objects_.empty() || (is_set && (fault == 0 || fault == nothing_matched))) return;
  ll_deallocate(handle_);
  const auto meaning = is_set ? query_error_text(fault) : "";
  throw Error{"LoadLeveler: {} failed (rc: {}{}{})", is_set ? "ll_get_objs" : "ll_set_request", fault,
              meaning.empty() ? "" : ", ", meaning};
}

Query::~Query() {
  ll_free_objs(handle_);
  ll_deallocate(handle_);
}

}  // namespace lanai::loadleveler
