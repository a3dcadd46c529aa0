#include "model/snapshot.hpp"

#include <bit>

#include "base/pattern.hpp"
#include "base/text.hpp"

namespace lanai {
namespace {

std::string listed_name(Name host) { return lower(short_host_name(host.view())); }

// Those whose names, cut to `length`, are `wanted`.
NodeList::Directory look_up(NodeList::Directory all, std::string_view wanted, std::size_t length) {
  return std::ranges::equal_range(all, wanted, {},
                                  [&](const auto& entry) { return std::string_view{entry.first}.substr(0, length); });
}

}  // namespace

NodeList::NodeList(std::vector<Node> nodes) : nodes_{std::move(nodes)} {
  by_name_.reserve(nodes_.size());
  by_short_name_.reserve(nodes_.size());
  for (NodeIndex index = 0; index < nodes_.size(); ++index) {
    by_name_.emplace(nodes_[index].name, index);
    by_short_name_.emplace_back(listed_name(nodes_[index].name), index);
  }
  std::ranges::sort(by_short_name_);
}

std::optional<NodeIndex> NodeList::find(Name name) const {
  if (const auto exact = by_name_.find(name); exact != by_name_.end()) return exact->second;
  for (const auto& [short_name, index] : with_short_name_of(name)) {
    if (same_host(nodes_[index].name.view(), name.view())) return index;
  }
  return std::nullopt;
}

NodeList::Directory NodeList::starting_with(std::string_view prefix) const {
  return look_up(by_short_name_, prefix, prefix.size());
}

NodeList::Directory NodeList::with_short_name_of(Name host) const {
  return look_up(by_short_name_, listed_name(host), std::string_view::npos);
}

void Snapshot::index_jobs() const {
  by_short_id_.resize(std::bit_ceil((2 * jobs_.size()) + 1));
  const auto mask = by_short_id_.size() - 1;
  for (std::uint32_t index = 0; index < jobs_.size(); ++index) {
    auto slot = std::hash<std::string_view>{}(job(index).short_id());
    while (by_short_id_[slot & mask] != 0) ++slot;
    by_short_id_[slot & mask] = index + 1;
  }
}

std::optional<JobIndex> Snapshot::find_job(std::string_view id) const {
  std::call_once(indexed_, [this] { index_jobs(); });
  const auto [number, server] = cut(id, ".");
  const auto mask = by_short_id_.size() - 1;
  std::optional<JobIndex> found;
  for (auto slot = std::hash<std::string_view>{}(number); by_short_id_[slot & mask] != 0; ++slot) {
    const JobIndex index = by_short_id_[slot & mask] - 1;
    if (job(index).id == id) return index;
    const auto [its_number, its_server] = cut(job(index).id, ".");
    if (!found && its_number == number && (number == id || same_host(its_server, server))) found = index;
  }
  return found;
}

}  // namespace lanai
