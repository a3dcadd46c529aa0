#include "openpbs/select_reader.hpp"

#include <algorithm>

#include "base/contains.hpp"
#include "base/error.hpp"
#include "base/size.hpp"
#include "base/text.hpp"

namespace lanai::openpbs {
namespace {

void read_chunk_item(std::string_view item, const Definitions& definitions, Chunks& chunks) {
  auto& group = chunks.group;
  auto [key, value] = cut(item, "=");
  if (value.size() >= 2 && value.find_first_of("\"'") == 0) value = value.substr(1, value.size() - 2);
  const auto role = definitions.role(key, value);
  if (key == item) {
    group.count = parse_integer(item).value_or(0);
    if (group.count < 1 || group.count > max_procs_per_job)
      throw Error{"'{}' in select is not a count from 1 to {}", item, max_procs_per_job};
  } else if (key == "host" || key == "vnode") {
    if (key == "vnode") chunks.vnode = Name{value};
    if (key == "host" || group.host.empty()) group.host = Name{cut(value, "[").first};
  } else if (key == "arch") {
    chunks.arch = Name{value};
  } else if (role == Definitions::Role::counted) {
    const auto [name, amount] = definitions.amount(key, value, Definitions::Rounding::up);
    group.each.raise_to(name, amount);
  } else if (role != Definitions::Role::none) {
    group.features.push_back(feature_for(role, key, value));
  }
}

// A quoted value may have either separator in it.
std::vector<std::string_view> split_outside_quotes(std::string_view text, char separator) {
  std::vector<std::string_view> pieces;
  char quote = 0;
  for (std::size_t at = 0, from = 0; at <= text.size(); ++at) {
    if (at == text.size() || (text[at] == separator && quote == 0)) {
      if (at > from) pieces.push_back(text.substr(from, at - from));
      from = at + 1;
    } else if (text[at] == quote) {
      quote = 0;
    } else if (quote == 0 && (text[at] == '"' || text[at] == '\'')) {
      quote = text[at];
    }
  }
  return pieces;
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

std::vector<Chunks> read_chunks(std::string_view select, const Definitions& definitions) {
  std::vector<Chunks> all;
  for (const auto chunk : split_outside_quotes(select, '+')) {
    auto& chunks = all.emplace_back();
    for (const auto item : split_outside_quotes(chunk, ':')) read_chunk_item(item, definitions, chunks);
  }
  if (all.empty()) throw Error{"select={} has no chunks", select};
  return all;
}

bool is_exclusive_place(std::string_view place) {
  const auto words = split(place, ":");
  return contains(words, "excl") || contains(words, "exclhost");
}

Request request_for(const std::vector<Chunks>& chunks, std::string_view place) {
  const auto words = split(place, ":");
  const bool scatters = contains(words, "scatter") || contains(words, "vscatter");
  Request request{.exclusive = is_exclusive_place(place), .separate_nodes = scatters && chunks.size() > 1};
  for (const auto& [asked, vnode, arch] : chunks) {
    auto& group = request.groups.emplace_back(asked);
    group.each = {{resource::procs, asked.each.procs() > 0 ? 0 : 1}};
    group.each.add(asked.each);
    group.max_per_node = scatters ? 1 : 0;
    if (!arch.empty()) request.arch = arch;
  }
  if (request.procs() > max_procs_per_job) throw Error{"it asks for more than {} processors", max_procs_per_job};
  if (contains(words, "pack")) request.groups = {packed(request)};
  request.single_node = request.groups.size() == 1 && request.groups.front().count == 1;
  return request;
}

}  // namespace lanai::openpbs
