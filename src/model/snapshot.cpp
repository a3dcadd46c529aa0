#include "model/snapshot.hpp"

#include <atomic>

#include "base/pattern.hpp"
#include "base/text.hpp"

namespace lanai {
namespace {

std::string listed_name(Name host) { return lower(short_host_name(host.view())); }

std::uint32_t hash_of_id(std::string_view short_id) {
  return static_cast<std::uint32_t>(std::hash<std::string_view>{}(short_id));
}

// The entries whose names, cut to `length` characters, equal `wanted`.
NodeList::Directory look_up(NodeList::Directory all, std::string_view wanted, std::size_t length) {
  return std::ranges::equal_range(all, wanted, {},
                                  [&](const auto& entry) { return std::string_view{entry.first}.substr(0, length); });
}

}  // namespace

NodeList::NodeList(std::vector<Node> nodes)
    : nodes_{std::move(nodes)}, by_name_{nodes_.size(), [this](NodeIndex index) { return nodes_[index].name.hash(); }} {
  names_.reserve(nodes_.size());
  by_short_name_.reserve(nodes_.size());
  for (NodeIndex index = 0; index < nodes_.size(); ++index) {
    names_.push_back(nodes_[index].name);
    by_short_name_.emplace_back(listed_name(nodes_[index].name), index);
    const auto host = nodes_[index].host;
    if (host.empty()) continue;
    if (by_host_[host].empty()) by_short_host_.emplace_back(listed_name(host), index);
    by_host_[host].push_back(index);
  }
  std::ranges::sort(by_short_name_);
  std::ranges::sort(by_short_host_);
}

std::span<const NodeIndex> NodeList::vnodes_on(Name host) const {
  if (by_host_.empty() || host.empty()) return {};
  if (const auto exact = by_host_.find(host); exact != by_host_.end()) return exact->second;
  if (host.view().ends_with(']')) return {};  // n3.example.org[0] is a vnode, and not a full name of the host n3
  for (const auto& [short_name, index] : look_up(by_short_host_, listed_name(host), std::string_view::npos)) {
    if (same_host(nodes_[index].host.view(), host.view())) return by_host_.at(nodes_[index].host);
  }
  return {};
}

std::optional<NodeIndex> NodeList::find_loosely(Name name) const {
  for (const auto& [short_name, index] : with_short_name_of(name)) {
    if (same_host(nodes_[index].name.view(), name.view())) return index;
  }
  return std::nullopt;
}

Amount NodeList::procs_in_service() const {
  Amount procs = 0;
  for (const auto& node : nodes_) procs += node.in_service() ? node.configured.procs() : 0;
  return procs;
}

NodeList::Directory NodeList::starting_with(std::string_view prefix) const {
  return look_up(by_short_name_, prefix, prefix.size());
}

NodeList::Directory NodeList::with_short_name_of(Name host) const {
  return look_up(by_short_name_, listed_name(host), std::string_view::npos);
}

const ManagerInfo& Snapshot::manager_info(Name manager) const {
  static const ManagerInfo usual;
  const auto found = std::ranges::find(managers_, manager, &ManagerInfo::manager);
  return found != managers_.end() ? *found : usual;
}

void Snapshot::index_by_id() const {
  std::call_once(indexed_by_id_, [&] {
    id_hashes_.reserve(jobs_.size());
    for (const auto& each : jobs_) id_hashes_.push_back(hash_of_id(each->short_id()));
    by_short_id_ = {jobs_.size(), [&](JobIndex index) { return id_hashes_[index]; }};
  });
}

const std::vector<JobIndex>& Snapshot::jobs_past_waiting() const {
  std::call_once(indexed_by_state_, [&] {
    for (JobIndex index = 0; index < jobs_.size(); ++index) {
      if (!is_waiting(job(index).state)) past_waiting_.push_back(index);
    }
  });
  return past_waiting_;
}

std::uint64_t Snapshot::new_serial() {
  static std::atomic<std::uint64_t> last = 0;
  return ++last;
}

std::shared_ptr<const JobChanges> Snapshot::changes_since(const Snapshot& earlier) const {
  const std::scoped_lock lock{changes_mutex_};
  if (compared_serial_ == earlier.serial_) return changes_;
  JobChanges found;
  compare_jobs(
      earlier.jobs_, jobs_, [&](JobIndex index) { found.gone.push_back(index); },
      [&](JobIndex index) { found.added.push_back(index); }, [&](UnchangedJobs same) { found.kept.push_back(same); });
  changes_ = std::make_shared<const JobChanges>(std::move(found));
  compared_serial_ = earlier.serial_;
  return changes_;
}

void Snapshot::take_indexes_from(const Snapshot& earlier) const {
  if (&earlier == this) return;
  const auto changes = changes_since(earlier);
  std::call_once(indexed_by_state_, [&] {
    const auto& were_past_waiting = earlier.jobs_past_waiting();
    for (const auto& same : changes->kept) {
      for (auto each = std::ranges::lower_bound(were_past_waiting, same.earlier);
           each != were_past_waiting.end() && *each < same.earlier + same.count; ++each)
        past_waiting_.push_back(*each - same.earlier + same.present);
    }
    const auto kept = std::ssize(past_waiting_);
    std::ranges::copy_if(changes->added, std::back_inserter(past_waiting_),
                         [&](JobIndex index) { return !is_waiting(job(index).state); });
    std::ranges::inplace_merge(past_waiting_, past_waiting_.begin() + kept);
  });
  std::call_once(indexed_by_id_, [&] {
    earlier.index_by_id();
    id_hashes_.resize(jobs_.size());
    for (const auto& same : changes->kept)
      std::copy_n(&earlier.id_hashes_[same.earlier], same.count, &id_hashes_[same.present]);
    for (const auto index : changes->added) id_hashes_[index] = hash_of_id(job(index).short_id());
    const auto hash_at = [&](JobIndex index) { return id_hashes_[index]; };
    const auto known = earlier.id_hashes_.size();
    const bool only_grows =
        known <= jobs_.size() && std::ranges::equal(earlier.id_hashes_, std::span{id_hashes_}.first(known));
    by_short_id_ = only_grows ? earlier.by_short_id_.extended(jobs_.size(), hash_at) : HashIndex{jobs_.size(), hash_at};
  });
}

std::optional<JobIndex> Snapshot::find_job(std::string_view id) const {
  index_by_id();
  const auto number = short_job_id(id);
  const auto server = cut(id, ".").second;
  const auto hash = hash_of_id(number);
  if (const auto exact = by_short_id_.find(hash, [&](JobIndex index) { return job(index).id == id; })) return exact;
  return by_short_id_.find(hash, [&](JobIndex index) {
    return job(index).short_id() == number && (number == id || same_host(cut(job(index).id, ".").second, server));
  });
}

}  // namespace lanai
