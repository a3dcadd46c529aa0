#include "openpbs/select_reader.hpp"

#include <algorithm>

#include "base/contains.hpp"
#include "base/error.hpp"
#include "base/size.hpp"
#include "base/text.hpp"

namespace lanai::openpbs {
namespace {

Amount chunk_count(std::string_view item, std::string_view text, Amount least) {
  const auto count = parse_integer(text);
  if (count && *count >= least && *count <= max_procs_per_job) return *count;
  throw Error{"'{}' in select is not a count from {} to {}", item, least, max_procs_per_job};
}

void read_chunk_item(std::string_view item, TaskGroup& group, Request& request) {
  const auto [key, value] = cut(item, "=");
  if (key == item) {
    group.count = chunk_count(item, item, 1);
  } else if (key == "ncpus" || key == "ngpus") {
    group.each.raise_to(key == "ncpus" ? resource::procs : resource::gpus, chunk_count(item, value, 0));
  } else if (key == "mem" || key == "vmem") {
    const auto size = parse_size(value);
    if (!size) throw Error{"'{}' in select is not a size", item};
    group.each.raise_to(key == "mem" ? resource::memory : resource::swap, *size);
  } else if (key == "host" || key == "vnode") {
    group.host = Name{cut(value, "[").first};
  } else if (key == "arch") {
    request.arch = Name{value};
  } else if (equal_ignoring_case(value, "true")) {
    group.features.emplace_back(key);
  }
}

// All on one node, and so one task.
TaskGroup packed(const Request& request) {
  TaskGroup whole;
  for (const auto& group : request.groups) {
    for (const auto& [name, amount] : group.each)
      whole.each.raise_to(name, std::min(request.total(name), largest_size));
    if (whole.host.empty()) whole.host = group.host;
    whole.features.insert(whole.features.end(), group.features.begin(), group.features.end());
  }
  return whole;
}

}  // namespace

Request read_select(std::string_view select, std::string_view place) {
  const auto words = split(place, ":");
  Request request{.exclusive = contains(words, "excl") || contains(words, "exclhost")};
  for (const auto chunk : split(select, "+")) {
    auto& group = request.groups.emplace_back();
    for (const auto item : split(chunk, ":")) read_chunk_item(item, group, request);
    if (contains(words, "scatter") || contains(words, "vscatter")) group.max_per_node = 1;
  }
  if (request.groups.empty()) throw Error{"select={} has no chunks", select};
  if (request.procs() > max_procs_per_job) throw Error{"it asks for more than {} processors", max_procs_per_job};
  if (contains(words, "pack")) request.groups = {packed(request)};
  request.single_node = request.groups.size() == 1 && request.groups.front().count == 1;
  return request;
}

}  // namespace lanai::openpbs
