#include "openpbs/hosts.hpp"

#include <fmt/format.h>

#include "base/contains.hpp"
#include "base/error.hpp"
#include "base/size.hpp"
#include "base/text.hpp"
#include "model/job_id.hpp"

namespace lanai::openpbs {
namespace {

// The worst of a vnode's states. An unknown state counts as offline, so that no job starts on the vnode.
NodeState vnode_state(std::string_view words) {
  auto state = NodeState::up;
  for (const auto word : split(words, ", ")) {
    auto meaning = NodeState::offline;
    if (contains(split("free job-busy resv-exclusive"), word)) meaning = NodeState::up;
    if (contains(split("busy job-exclusive provisioning wait-provisioning"), word)) meaning = NodeState::overloaded;
    if (contains(split("down state-unknown Stale stale unresolvable"), word)) meaning = NodeState::down;
    state = std::max(state, meaning);
  }
  return state;
}

NodeRules rules_of(const Record& vnode) {
  return {parse_integer(vnode.get("max_running")), parse_integer(vnode.get("max_user_run")),
          parse_integer(vnode.get("max_group_run")), rm::is_true(vnode.get("no_multinode_jobs"))};
}

// A per-vnode job limit can be enforced only if the vnode is a Node by itself.
bool may_be_merged(const Record& one, const Record& other) {
  const auto agree_in = [&](std::string_view attribute) { return one.get(attribute) == other.get(attribute); };
  const NodeRules no_limits{.no_multinode_jobs = rules_of(one).no_multinode_jobs};
  return rules_of(one) == no_limits && rules_of(other) == no_limits &&
         std::ranges::all_of(split("queue sharing resv_enable"), agree_in);
}

bool covers(const Resources& free, const Resources& need) {
  return std::ranges::all_of(need, [&](const auto& each) { return free[each.name] >= each.amount; });
}

void add_unaccounted(const Resources& unlisted, Node& node) {
  for (const auto& [name, amount] : unlisted) {
    if (amount <= 0) continue;
    name == resource::procs ? void(node.unaccounted_procs += amount) : node.unaccounted.edit().add(name, amount);
  }
}

Amount count_unlisted_jobs(const Record& vnode, const std::set<std::string, std::less<>>& listed) {
  std::set<std::string_view> unlisted;
  for (const auto slot : split(vnode.get("jobs"), ", ")) {
    if (const auto id = short_job_id(cut(slot, "/").first); !listed.contains(id)) unlisted.insert(id);
  }
  return std::ssize(unlisted);
}

}  // namespace

HostMap::HostMap(std::vector<Record> vnodes, const ResourceDefinitions& definitions) : definitions_{definitions} {
  std::vector<Name> hosts;
  std::unordered_map<Name, std::vector<std::size_t>> members;
  for (auto& record : vnodes) {
    Vnode vnode{.name = Name{record.name}, .state = vnode_state(record.get("state"))};
    for (const auto& [attribute, name, value] : record.attributes) {
      // A value such as @n3 refers to the resource of vnode n3, and is counted there.
      if (attribute != "resources_available" || value.starts_with('@') ||
          definitions.role(name, value) != ResourceDefinitions::Role::counted)
        continue;
      try {
        const auto entry = definitions.amount(name, value, ResourceDefinitions::Rounding::down);
        vnode.available.add(entry.name, entry.amount);
      } catch (const Error& error) {
        vnode.state = NodeState::offline;
        record.attributes.insert(record.attributes.begin(), {"comment", "", error.what()});
        break;
      }
    }
    const Name host{record.get("resources_available", "host").empty() ? record.name
                                                                      : record.get("resources_available", "host")};
    if (members[host].empty()) hosts.push_back(host);
    members[host].push_back(vnodes_.size());
    vnode.free = vnode.available;
    vnode.record = std::move(record);
    vnodes_.push_back(std::move(vnode));
  }
  for (const auto host : hosts) add_host(host, std::move(members[host]));
}

// Groups a host's vnodes into Nodes. A vnode without processors adds its resources to the host's first Node.
void HostMap::add_host(Name host, std::vector<std::size_t> members) {
  const auto first = groups_.size();
  std::ranges::stable_partition(members, [&](std::size_t each) { return vnodes_[each].available.procs() > 0; });
  for (const auto member : members) {
    const auto& vnode = vnodes_[member];
    const auto is_alike = [&](const VnodeGroup& group) {
      const auto& other = vnodes_[group.members.front()].record;
      return vnode.available.procs() == 0 ||
             (may_be_merged(other, vnode.record) && features_of(other) == features_of(vnode.record));
    };
    auto group = std::ranges::find_if(groups_.begin() + static_cast<std::ptrdiff_t>(first), groups_.end(), is_alike);
    if (group == groups_.end()) group = groups_.insert(group, {vnode.name, host});
    group->members.push_back(member);
    by_vnode_[vnode.name] = {member, group - groups_.begin()};
  }
  if (groups_.size() == first + 1 && members.size() > 1) groups_.back().name = host;
  for (auto place = first; place < groups_.size(); ++place) by_node_[groups_[place].name] = place;
}

std::vector<Name> HostMap::features_of(const Record& vnode) const {
  std::vector<Name> features;
  for (const auto& [attribute, name, value] : vnode.attributes) {
    const auto role =
        attribute == "resources_available" ? definitions_.role(name, value) : ResourceDefinitions::Role::none;
    if (role == ResourceDefinitions::Role::flag && equal_ignoring_case(value, "true")) features.emplace_back(name);
    if (role != ResourceDefinitions::Role::word && role != ResourceDefinitions::Role::threshold) continue;
    for (const auto word : split(value_on(vnode, name), ",")) features.push_back(feature_for(role, name, word));
  }
  std::ranges::sort(features, std::less<Name>{});
  return features;
}

Node HostMap::node_for(const VnodeGroup& group, const std::set<Name>& requested_features) const {
  const auto& first_vnode = vnodes_[group.members.front()].record;
  Node node{.name = group.name,
            .state = NodeState::down,
            .features = features_of(first_vnode),
            .arch = Name{first_vnode.get("resources_available", "arch")}};
  for (const auto feature : requested_features) {
    if (!contains(node.features, feature) && has_feature(first_vnode, feature.view())) node.features.push_back(feature);
  }
  if (group.name != group.host) node.features.push_back(group.host);
  auto rules = rules_of(first_vnode);
  if (rules.max_jobs)
    rules.max_jobs = std::max<Amount>(*rules.max_jobs - vnodes_[group.members.front()].unlisted_jobs, 0);
  if (rules != NodeRules{}) node.rules.edit() = rules;
  Resources in_service;
  Resources all;
  bool is_overloaded = false;
  for (const auto member : group.members) {
    const auto& vnode = vnodes_[member];
    all.add(vnode.available);
    if (vnode.state <= NodeState::overloaded) in_service.add(vnode.available);
    if (vnode.available.procs() > 0 || group.members.size() == 1) node.state = std::min(node.state, vnode.state);
    is_overloaded = is_overloaded || vnode.state == NodeState::overloaded;
    if (node.note.empty()) node.note = vnode.record.get("comment");
    if (vnode.state <= NodeState::overloaded) add_unaccounted(vnode.unlisted, node);
  }
  if (is_overloaded && node.state == NodeState::up) node.state = NodeState::overloaded;
  node.configured = {{resource::procs, 0}};
  node.configured.add(node.in_service() ? in_service : all);
  return node;
}

std::vector<Node> HostMap::nodes(const std::set<Name>& requested_features) const {
  std::vector<Node> all;
  all.reserve(groups_.size());
  for (const auto& group : groups_) all.push_back(node_for(group, requested_features));
  return all;
}

Name HostMap::node_of(Name vnode) const {
  const auto found = by_vnode_.find(vnode);
  return found != by_vnode_.end() ? groups_[found->second.second].name : Name{};
}

Allocation HostMap::whole_nodes(Allocation allocation) const {
  for (auto& share : allocation) {
    if (const auto group = by_node_.find(share.node); group != by_node_.end())
      share.resources.raise_to(resource::procs, node_for(groups_[group->second], {}).configured.procs());
  }
  return allocation;
}

void HostMap::review(RuleReview& review) const {
  std::unordered_map<Name, std::size_t> nodes_of_host;
  for (const auto& group : groups_) ++nodes_of_host[group.host];
  UnappliedRule split_hosts{.name = unlike_vnodes_rule, .only_listed_jobs = true};
  Name merged_host;
  for (const auto& group : groups_) {
    for (const auto member : group.members) review.review_node("vnode", vnodes_[member].record, group.name);
    const auto has_procs = [&](std::size_t member) { return vnodes_[member].available.procs() > 0; };
    if (merged_host.empty() && std::ranges::count_if(group.members, has_procs) > 1) merged_host = group.host;
    if (nodes_of_host[group.host] == 1) continue;
    if (split_hosts.nodes.empty()) {
      split_hosts.origin.setting = Name{
          fmt::format("place=scatter and place=exclhost cannot be enforced on hosts such as {}, whose vnodes differ",
                      group.host.view())};
    }
    split_hosts.nodes.push_back(group.name);
  }
  if (!split_hosts.nodes.empty()) review.add(std::move(split_hosts));
  if (merged_host.empty()) return;
  review.add({UnappliedRule::Kind::preference,
              Name{"host.vnodes"},
              {Name{fmt::format(
                  "vnodes with the same features on hosts such as {} are planned as one node, so place=excl takes them "
                  "all, and place=vscatter is taken as scatter",
                  merged_host.view())}}});
}

std::vector<Name> HostMap::nodes_for_reservations() const {
  std::vector<Name> nodes;
  for (const auto& group : groups_) {
    const auto& first_vnode = vnodes_[group.members.front()].record;
    if (first_vnode.get("queue").empty() &&
        (first_vnode.get("resv_enable").empty() || rm::is_true(first_vnode.get("resv_enable"))))
      nodes.push_back(group.name);
  }
  if (nodes.size() == groups_.size()) return {};
  return nodes.empty() ? std::vector{Name{"(none)"}} : nodes;
}

bool HostMap::needs_provisioning(Name feature) const {
  const auto [resource, wanted] = cut(feature.view(), "=");
  const auto offers = [&, name = resource, value = wanted](const Vnode& vnode) {
    return contains(split(vnode.record.get("resources_available", name), ","), value);
  };
  return std::ranges::any_of(vnodes_, offers) &&
         std::ranges::none_of(vnodes_, [&](const Vnode& vnode) { return has_feature(vnode.record, feature.view()); });
}

// A queue that has vnodes assigned to it uses only those, and no other queue uses them.
std::vector<Name> HostMap::nodes_for(std::string_view queue) const {
  std::vector<Name> own;
  std::vector<Name> common;
  for (const auto& group : groups_) {
    const auto bound_to = vnodes_[group.members.front()].record.get("queue");
    if (bound_to.empty() || bound_to == queue) (bound_to.empty() ? common : own).push_back(group.name);
  }
  if (!own.empty() || common.size() == groups_.size()) return own;
  return common.empty() ? std::vector{Name{"(none)"}} : common;
}

std::vector<Name> HostMap::placement_set_features(std::string_view resource) const {
  std::set<Name> features;
  for (const auto& vnode : vnodes_) {
    for (const auto value : split(vnode.record.get("resources_available", resource), ","))
      features.insert(feature_for(ResourceDefinitions::Role::word, resource, value));
  }
  return {features.begin(), features.end()};
}

void HostMap::for_each_part(std::string_view exec_vnode, const auto& visit) const {
  for (const auto part : split(exec_vnode, "+()")) {
    const auto [vnode, items] = cut(part, ":");
    visit(Name{vnode}, items.empty() ? Resources{} : read_chunks(items, definitions_).front().group.each);
  }
}

Allocation HostMap::allocation_of(std::string_view exec_vnode) const {
  Allocation allocation;
  std::unordered_map<Name, std::size_t> places;
  for_each_part(exec_vnode, [&](Name vnode, const Resources& resources) {
    const auto node = node_of(vnode).empty() ? vnode : node_of(vnode);
    const auto place = places.try_emplace(node, allocation.size()).first->second;
    if (place == allocation.size()) allocation.push_back({node, {{resource::procs, 0}}});
    allocation[place].resources.add(resources);
  });
  return allocation;
}

void HostMap::occupy(std::string_view exec_vnode, bool with_procs) {
  for_each_part(exec_vnode, [&](Name vnode, const Resources& resources) {
    const auto found = by_vnode_.find(vnode);
    if (found == by_vnode_.end()) return;
    auto& free = vnodes_[found->second.first].free;
    free.add(resources, -1);
    if (!with_procs) free.add(resource::procs, resources.procs());
  });
}

void HostMap::account_for_assigned(std::string_view exec_vnode, bool with_procs, bool is_reservation) {
  for_each_part(exec_vnode, [&](Name name, const Resources& resources) {
    const auto found = by_vnode_.find(name);
    if (found == by_vnode_.end()) return;
    auto& vnode = vnodes_[found->second.first];
    vnode.unlisted.add(resources, -1);
    if (!with_procs) vnode.unlisted.add(resource::procs, resources.procs());
    vnode.has_listed_reservation = vnode.has_listed_reservation || is_reservation;
  });
}

void HostMap::compute_unlisted_use(const std::set<std::string, std::less<>>& listed) {
  for (auto& vnode : vnodes_) {
    const auto& record = vnode.record;
    const auto states = split(record.get("state"), ", ");
    for (const auto& [attribute, name, value] : record.attributes) {
      if (attribute != "resources_assigned" || !parse_size(value) ||
          definitions_.role(name, value) != ResourceDefinitions::Role::counted)
        continue;
      const auto entry = definitions_.amount(name, value, ResourceDefinitions::Rounding::down);
      if (vnode.available[entry.name] > 0) vnode.unlisted.add(entry.name, entry.amount);
    }
    if (contains(states, "job-busy") && record.get("resources_assigned", "ncpus").empty())
      vnode.unlisted.add(resource::procs, vnode.available.procs());
    if (contains(states, "resv-exclusive") && !vnode.has_listed_reservation)
      vnode.state = std::max(vnode.state, NodeState::overloaded);
    for (const auto& [name, amount] : vnode.unlisted) vnode.free.add(name, -std::max<Amount>(amount, 0));

    vnode.unlisted_jobs = record.get("max_running").empty() ? 0 : count_unlisted_jobs(record, listed);
  }
}

// Places the chunk on the fullest vnode that can hold all of it, or else on as few vnodes as possible. On a Node with a
// single vnode, the pass's decision is not checked again, because the pass may know more. Likewise, a resource that no
// vnode reports does not prevent the placement.
std::optional<std::string> HostMap::place_chunk(const Chunks& chunk, const VnodeGroup& group,
                                                std::map<std::size_t, Resources>& free) const {
  auto need = chunk.group.each;
  std::vector<std::size_t> usable;
  for (const auto member : group.members) {
    const auto& vnode = vnodes_[member];
    if (group.members.size() == 1 ||
        (vnode.state <= NodeState::overloaded && (chunk.vnode.empty() || chunk.vnode == vnode.name)))
      usable.push_back(member);
  }
  std::ranges::stable_sort(usable, {}, [&](std::size_t member) {
    const bool suffices = covers(free[member], need);
    return std::pair{!suffices, suffices ? free[member].procs() : -free[member].procs()};
  });
  std::vector<std::string> parts;
  for (const auto member : usable) {
    std::string part;
    for (const auto& [name, wanted] : Resources{need}) {
      const auto is_reported = [&, resource = name](std::size_t each) { return vnodes_[each].available[resource] > 0; };
      const bool is_bounded = group.members.size() > 1 && std::ranges::any_of(group.members, is_reported);
      const Amount given = is_bounded ? std::clamp<Amount>(free[member][name], 0, wanted) : wanted;
      if (given > 0) part += ":" + definitions_.format_amount(name, given);
      free[member].add(name, -given);
      need.add(name, -given);
    }
    if (chunk.group.each.empty() && parts.empty()) part = ":ncpus=0";
    if (!part.empty()) parts.push_back(vnodes_[member].name.str() + part);
  }
  return !parts.empty() && covers({}, need) ? std::optional{"(" + join(parts, "+") + ")"} : std::nullopt;
}

// Chunks that name a vnode are placed first, so that other chunks do not take that vnode's resources.
std::optional<std::string> HostMap::place(const std::vector<std::pair<const Chunks*, Name>>& chunks, When when) const {
  std::map<std::size_t, Resources> free;
  std::vector<std::string> texts(chunks.size());
  for (const bool pinned : {true, false}) {
    for (std::size_t place = 0; place < chunks.size(); ++place) {
      const auto& [chunk, node] = chunks[place];
      if (chunk->vnode.empty() == pinned) continue;
      const auto group = by_node_.find(node);
      if (group == by_node_.end()) return std::nullopt;
      for (const auto member : groups_[group->second].members)
        free.try_emplace(member, when == When::now ? vnodes_[member].free : vnodes_[member].available);
      const auto text = place_chunk(*chunk, groups_[group->second], free);
      if (!text) return std::nullopt;
      texts[place] = *text;
    }
  }
  return join(texts, "+");
}

}  // namespace lanai::openpbs
