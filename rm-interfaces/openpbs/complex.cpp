// The part of Complex that reads the server and its queues, and builds the Snapshot.
#include "openpbs/complex.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/error.hpp"
#include "base/size.hpp"
#include "base/text.hpp"
#include "common/admission_rules.hpp"
#include "openpbs/attributes.hpp"
#include "openpbs/exec_vnode.hpp"
#include "openpbs/run_limits.hpp"

namespace lanai::openpbs {
namespace {

constexpr std::string_view default_partition = "pbs-default";

// Lanai schedules the partition of the scheduler whose place it takes; a scheduler other than the default one may have
// none. If a dump has no scheduler, and all its vnodes are in one partition, Lanai plans that one.
std::string partition_to_schedule(const Records& records) {
  if (const auto& scheduler = records.scheduler; !scheduler.name.empty() && scheduler.name != "default")
    return std::string{scheduler.get("partition").empty() ? "(none)" : scheduler.get("partition")};
  const auto first = records.vnodes.empty() ? "" : records.vnodes.front().get("partition");
  const auto is_in_first = [&](const Record& vnode) { return vnode.get("partition") == first; };
  return std::string{records.is_dump && !first.empty() && std::ranges::all_of(records.vnodes, is_in_first)
                         ? first
                         : default_partition};
}

ResourceDefinitions definitions_in(const Records& records, std::vector<std::string>& warnings) {
  if (!records.is_dump) return ResourceDefinitions::declared(records.resources);
  // Only a string can define placement sets, even if its values look like numbers.
  auto strings = records.quoted_numbers;
  const auto add_keys = [&](const Record& record) {
    for (const auto key : split(record.get("node_group_key"), ", ")) strings.emplace(key);
    for (const auto word : split(record.get("Resource_List", "place"), ":")) {
      if (word.starts_with("group=")) strings.emplace(cut(word, "=").second);
    }
  };
  add_keys(records.server);
  std::ranges::for_each(records.queues, add_keys);
  std::ranges::for_each(records.jobs, add_keys);
  return ResourceDefinitions::guessed({records.resources, records.vnodes, records.jobs, strings}, warnings);
}

// The values of all of sched_config's lines for one key, separated by commas.
std::string list_in(const SchedConfig& config, std::string_view key) {
  std::string list;
  for (const auto& each : config.settings.attributes) {
    if (each.name == key) list += each.value + ",";
  }
  return list;
}

std::string_view object_for(std::string_view queue) { return queue.empty() ? "server" : "queue"; }

UnappliedRule restriction_for(const Record& record, const Attribute& attribute, std::string_view queue) {
  auto rule = unapplied_rule(UnappliedRule::Kind::restriction, object_for(queue), record.name, attribute);
  rule.queue = Name{queue};
  return rule;
}

bool is_false(std::string_view value) { return !value.empty() && !rm::is_true(value); }

}  // namespace

Complex::Complex(Records records, const Complex* earlier)
    : review_{attribute_table()},
      partition_{partition_to_schedule(records)},
      definitions_{definitions_in(records, poll_result_.warnings)},
      unlisted_resources_{definitions_.restrict_checks(list_in(records.sched_config, "resources"),
                                                       list_in(records.sched_config, "resource_unset_infinite"),
                                                       records.vnodes)},
      hosts_{drop_foreign_vnodes(std::move(records.vnodes)), definitions_, records.server},
      order_{records, definitions_, review_} {
  add_server(records);
  hosts_.review(review_);
  for (const auto& record : records.reservations) note_reservation(PbsReservation{record});
  for (const auto& record : records.queues) add_queue(record, records);

  std::set<std::string, std::less<>> listed;
  specs_.reserve(records.jobs.size());
  for (const auto& record : records.jobs) {
    listed.emplace_hint(listed.end(), short_job_id(record.name));
    earlier != nullptr&& record.attributes.empty() ? add_unchanged_job(record.name, *earlier) : add_job(record);
  }
  for (const auto& record : records.jobs) {
    if (const auto array = arrays_.find(record.name); array != arrays_.end())
      add_subjobs(record, *array->second, listed);
  }
  hold_subjobs_beyond_their_limit(records.qruns);
  if (earlier != nullptr) share_equal_jobs(*earlier->poll_result_.cluster);

  hosts_.compute_unlisted_use(listed);
  add_unlisted_pool_use(records.server, "");
  for (const auto& record : records.queues) add_unlisted_pool_use(record, record.name);
  auto nodes = std::make_shared<const NodeList>(hosts_.nodes(requested_features_));
  for (const auto& record : records.reservations)
    add_reservation(PbsReservation{record, records.occurrence_starts[record.name]}, *nodes);
  manager_info_.rules.order = order_.rules();
  manager_info_.rules.unapplied = review_.rules();
  poll_result_.cluster = std::make_shared<const Snapshot>(std::move(nodes), std::move(queues_), std::move(jobs_),
                                                          std::vector<NodeLoad>{}, std::vector{manager_info_});
  if (earlier != nullptr) poll_result_.cluster->take_indexes_from(*earlier->poll_result_.cluster);
}

bool Complex::is_foreign(const Record& record) const {
  const auto partition = record.get("partition");
  return (partition.empty() ? default_partition : partition) != partition_;
}

std::vector<Record> Complex::drop_foreign_vnodes(std::vector<Record> vnodes) {
  std::map<std::string, std::pair<std::string, std::int64_t>> foreign;  // by partition: the first, and how many
  for (const auto& vnode : vnodes) {
    if (is_foreign(vnode))
      ++foreign.try_emplace(std::string{vnode.get("partition")}, vnode.name, 0).first->second.second;
  }
  for (const auto& [partition, found] : foreign) {
    review_.add({UnappliedRule::Kind::preference,
                 Name{"vnode.partition"},
                 {Name{fmt::format("partition {} has {}, such as {}, which Lanai leaves to that partition's scheduler",
                                   partition.empty() ? default_partition : partition, counted(found.second, "vnode"),
                                   found.first)}}});
  }
  std::erase_if(vnodes, [&](const Record& vnode) { return is_foreign(vnode); });
  return vnodes;
}

void Complex::add_server(const Records& records) {
  const auto& server = records.server;
  // The server's own switch is the default scheduler's.
  const bool is_default = records.scheduler.name.empty() || records.scheduler.name == "default";
  manager_info_.rules.scheduling = records.owes_a_cycle || (!(is_default && is_false(server.get("scheduling"))) &&
                                                            !is_false(records.scheduler.get("scheduling")));
  manager_info_.rules.hides_others_jobs = !records.is_dump && !rm::is_true(server.get("query_other_jobs"));
  default_chunk_records_.emplace("", server);
  manager_info_.admission.push_back(rm::admission_rules_of(AdmissionRules::Server::openpbs, {}, server));
  review_.review("server", server);
  review_sched_config(records.sched_config, records.scheduler, review_);
  dynamic_resources_ = dynamic_resources(records.sched_config);
  for (const auto& name : dynamic_resources_) rules_by_resource_.emplace(name, "sched_config.server_dyn_res." + name);
  add_pool(server, "");
  add_limits(server, "");
  placement_sets_ = {.policy = NodeSetRule::Policy::smallest,
                     .attribute = NodeSetRule::Attribute::resource,
                     .binding = rm::is_true(records.scheduler.get("do_not_span_psets")),
                     .only_explicit = rm::is_true(records.scheduler.get("only_explicit_psets"))};
  if (rm::is_true(server.get("node_group_enable"))) add_placement_sets(server, "");
  if (unlisted_resources_.empty()) return;
  review_.add({UnappliedRule::Kind::preference,
               Name{"sched_config.resources"},
               {Name{fmt::format("the resources line of sched_config lacks {}, which Lanai counts all the same, so as "
                                 "not to overcommit a vnode",
                                 join_as_list({unlisted_resources_.begin(), unlisted_resources_.end()}))}}});
}

// A confirmed reservation's queue counts as started. The server starts that queue only when the reservation begins, but
// the reservation itself keeps the queue's jobs from running earlier.
void Complex::add_queue(const Record& record, const Records& records) {
  manager_info_.admission.push_back(rm::admission_rules_of(AdmissionRules::Server::openpbs, Name{record.name}, record));
  if (is_foreign(record) && !record.get("queue_type").starts_with('R')) {
    foreign_queues_.emplace(record.name, record.get("partition").empty() ? default_partition : record.get("partition"));
    return;
  }
  const auto reservation = reservations_.find(Name{record.name});
  const bool belongs_to_reservation = reservation != reservations_.end();
  auto& queue = queues_.emplace_back(
      Queue{.name = Name{record.name},
            .started = rm::is_true(record.get("started")) || (belongs_to_reservation && !reservation->second.empty()),
            .priority = parse_integer(record.get("Priority")).value_or(0)});
  default_chunk_records_.emplace(record.name, record);
  add_pool(record, record.name);
  add_limits(record, record.name);
  if (belongs_to_reservation) return;
  queue.hosts = hosts_.nodes_for(record.name);
  if (record.get("queue_type").starts_with('R')) return;
  review_.review_queue(record);
  order_.add_backfill_depth(record, record.name);
  review_queue_policy(records.sched_config, record, review_);
  if (rm::is_true(records.server.get("node_group_enable"))) add_placement_sets(record, record.name);
}

// Appends @server or @QUEUE where needed to tell the pool from a node resource or from the server's pool.
Name Complex::pool_name(std::string_view resource, std::string_view value, std::string_view queue) const {
  const bool is_on_vnodes = definitions_.role(resource, "") == ResourceDefinitions::Role::counted;
  const auto name = definitions_.amount(resource, value, ResourceDefinitions::Rounding::up).name;
  if (queue.empty() && !is_on_vnodes) return name;
  return Name{fmt::format("{}@{}", name.view(), queue.empty() ? "server" : queue)};
}

// A reservation's queue repeats the reservation's whole request in resources_available. Of that, only the resources
// that are server-wide pools, and not on vnodes, become pools of the queue.
void Complex::add_pool(const Record& record, std::string_view queue) {
  const bool belongs_to_reservation = reservations_.contains(Name{queue});
  for (const auto& attribute : record.attributes) {
    const auto& [kind, name, value] = attribute;
    if (kind != "resources_available" || (belongs_to_reservation && !manager_info_.pool.contains(Name{name}))) continue;
    if (!definitions_.is_counted_server_wide(name) &&
        definitions_.role(name, "") != ResourceDefinitions::Role::counted) {
      if (definitions_.is_checked(name) || rm::is_true(value) || value == "False")
        offered_values_[{std::string{queue}, name}] = value;
      continue;
    }
    try {
      if (!definitions_.is_counted_server_wide(name)) throw Error{"it is not counted"};
      manager_info_.add_to_pool(pool_name(name, value, queue),
                                definitions_.amount(name, value, ResourceDefinitions::Rounding::down).amount);
    } catch (const Error&) {
      if (!definitions_.is_checked(name)) continue;
      auto rule = restriction_for(record, attribute, queue);
      rule.only_listed_jobs = true;
      rules_by_resource_.emplace(name, rule.name);
      review_.add(std::move(rule));
    }
  }
}

// What a job or reservation needs from the pools of `queue`, or from the server's pools if `queue` is empty. A value
// that is not offered there, such as licensed=True, is a need for one of a pool named licensed=True@server, which is
// empty.
Resources Complex::pool_needs(const Record& record, std::string_view queue) const {
  Resources needs;
  for (const auto& [attribute, name, value] : record.attributes) {
    if (attribute == "Resource_List" && !offered_values_.empty()) {
      const auto offered = offered_values_.find({std::string{queue}, name});
      if (offered != offered_values_.end() && !definitions_.satisfies(name, offered->second, value))
        needs.add(Name{fmt::format("{}={}@{}", name, value, queue.empty() ? "server" : queue)}, 1);
    }
    if (attribute == "Resource_List" && queue.empty() && contains(dynamic_resources_, name) && parse_size(value)) {
      needs.raise_to(Name{name}, parse_size(value).value_or(0));
      continue;
    }
    if (attribute != "Resource_List" || manager_info_.pool.empty() || value.empty() || !is_digit(value.front()) ||
        !parse_size(value) || !definitions_.is_counted_server_wide(name))
      continue;
    if (const auto pool = pool_name(name, value, queue); manager_info_.pool.contains(pool))
      needs.raise_to(pool, definitions_.amount(name, value, ResourceDefinitions::Rounding::up).amount);
  }
  return needs;
}

// Records the part of a pool's resources_assigned that no listed job or reservation accounts for.
void Complex::add_unlisted_pool_use(const Record& record, std::string_view queue) {
  for (const auto& [attribute, name, value] : record.attributes) {
    if (attribute != "resources_assigned" || record.get("resources_available", name).empty() || !parse_size(value))
      continue;
    const auto pool = pool_name(name, value, queue);
    const Amount unlisted =
        definitions_.amount(name, value, ResourceDefinitions::Rounding::down).amount - pools_in_use_[pool];
    if (unlisted > 0 && manager_info_.pool.contains(pool)) manager_info_.pool_uses.push_back({pool, unlisted});
  }
}

void Complex::add_limits(const Record& record, std::string_view queue) {
  for (const auto& attribute : record.attributes) {
    try {
      for (auto limit : read_run_limits(attribute, definitions_)) {
        limit.queue = Name{queue};
        limit.origin = setting_of(object_for(queue), record.name, attribute);
        manager_info_.rules.limits.push_back(limit);
        if (limit.measure.what == Quantity::resource) limited_resources_.insert(attribute.resource);
      }
    } catch (const Error&) {
      auto rule = restriction_for(record, attribute, queue);
      if (attribute.name.ends_with("_soft")) rule.kind = UnappliedRule::Kind::preference;
      review_.add(std::move(rule));
    }
  }
}

void Complex::add_placement_sets(const Record& record, std::string_view queue) {
  for (const auto key : split(record.get("node_group_key"), ", ")) placement_keys_[Name{queue}].emplace_back(key);
}

std::optional<std::string> Complex::exec_vnode(const std::string& id, const Allocation& allocation) const {
  const auto spec = specs_.find(id);
  if (spec == specs_.end()) return std::nullopt;
  return write_exec_vnode(read_chunks(spec->second->select, definitions_), spec->second->place, allocation,
                          poll_result_.cluster->nodes(), definitions_);
}

}  // namespace lanai::openpbs
