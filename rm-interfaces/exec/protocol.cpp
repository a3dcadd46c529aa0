#include "exec/protocol.hpp"

#include <unordered_map>

#include "base/formula.hpp"
#include "base/text.hpp"
#include "common/extensions.hpp"
#include "common/request_limits.hpp"
#include "exec/fields.hpp"

namespace lanai::child {
namespace {

// An adapter's unknown fields are ignored, and may nest more deeply than any that the protocol has.
constexpr std::size_t max_message_depth = 256;

// Each message's "type", with a blank message of that type.
const Named<Message>& message_types() {
  static const Named<Message> all{{"hello", Greeting{}},
                                  {"done", Done{}},
                                  {"refused", Refusal{}},
                                  {"failed", Failure{}},
                                  {"wake", Wake{}},
                                  {"warning", Warning{}},
                                  {"node", MeasuredNode{}},
                                  {"queue", Queue{}},
                                  {"job", Job{}},
                                  {"pool", PoolItem{}},
                                  {"reservation", RmReservation{}},
                                  {"petition", RmRequest{}},
                                  {"server", ServerSwitches{}},
                                  {"limit", RunLimit{}},
                                  {"unapplied", UnappliedRule{}},
                                  {"pool_use", PoolUse{}},
                                  {"order", OrderRules{}},
                                  {"foreign_job", ForeignJob{}},
                                  {"same_jobs", SameJobs{}},
                                  {"admission", AdmissionRules{}}};
  return all;
}

void require_name(std::string_view field, std::string_view name) {
  if (name.empty() || name.find(' ') != std::string_view::npos || printable(name) != name)
    throw Error{"{}: '{}' is not one word", field, name};
}

void require_procs_in_range(Amount procs, Amount least) {
  if (procs < least || procs > max_procs_per_job) throw Error{"procs must be from {} to {}", least, max_procs_per_job};
}

}  // namespace

// NOLINTBEGIN(misc-use-internal-linkage): these are found by the type of Fields, so they must be in its namespace

void describe(Fields& field, TaskShare& share) {
  field.required("first", share.first);
  field("count", share.count, Amount{1});
  field("part", share.part);
}

void describe(Fields& field, IndirectResource& indirect) {
  field.required("resource", indirect.resource);
  field.required("source", indirect.source);
}

void describe(Fields& field, NodeAllocation& part) {
  field.required("node", part.node);
  field.required("resources", part.resources);
  field("tasks", part.tasks);
  require_procs_in_range(part.resources.procs(), 0);
}

void describe(Fields& field, ReservedNode& holding) {
  field.required("node", holding.node);
  field.required("tasks", holding.tasks);
  auto extra = *holding.extra;
  field("extra", extra);
  if (!extra.empty()) holding.extra.edit() = std::move(extra);
  field("exclusive", holding.exclusive);
  require_procs_in_range(holding.tasks, 0);
}

void describe(Fields& field, Dependency& dependency) {
  field.required("kind", dependency.kind);
  field.required("job", dependency.job);
  field("met_by_start", dependency.met_by_start);
}

void describe(Fields& field, ManagerHolds& holds) {
  field("user", holds.user);
  field("operator", holds.operators);
  field("system", holds.system);
  field("array_slot", holds.array_slot);
  field("other", holds.other);
}

void describe(Fields& field, TaskGroup& group) {
  field("count", group.count, Amount{1});
  field("each", group.each, TaskGroup{}.each);
  field("host", group.host);
  field("features", group.features);
  field("max_per_node", group.max_per_node);
  field("least_memory", group.least_memory);
  field("leads", group.leads);
  field("by_node", group.by_node);
  field("whole_node", group.whole_node);
  field("names_vnode", group.names_vnode);
  if (group.count < 1 || group.count > max_procs_per_job) throw Error{"count must be from 1 to {}", max_procs_per_job};
  require_procs_in_range(group.each.procs(), 0);
}

void describe(Fields& field, NodeSetRule& rule) {
  field.always_written("policy", rule.policy);
  field.always_written("attribute", rule.attribute);
  field("names", rule.names);
  field("binding", rule.binding);
  field("only_explicit", rule.only_explicit);
}

void describe(Fields& field, JobConstraints& constraints) {
  auto order = constraints.node_order ? std::string{enum_word(*constraints.node_order)} : "";
  field("hosts", constraints.hosts);
  field("excluded_hosts", constraints.excluded_hosts);
  field("partitions", constraints.partitions);
  field("preferred_features", constraints.preferred_features);
  field("node_set", constraints.node_set);
  field("node_order", order);
  field("other_widths", constraints.other_widths);
  field("generic", constraints.generic);
  field("software", constraints.software);
  field("totals", constraints.totals);
  field("restrictions", constraints.restrictions);
  field("subject_to", constraints.subject_to);
  constraints.node_order = node_order_named(order);
  if (!order.empty() && !constraints.node_order) throw Error{"node_order: '{}' is not a NODEALLOCATIONPOLICY", order};
  for (const auto procs : constraints.other_widths) require_procs_in_range(procs, 1);
}

void describe(Fields& field, Request& request) {
  auto constraints = *request.constraints;
  field("tasks", request.groups);
  field("arch", request.arch);
  field("opsys", request.opsys);
  field("exclusive", request.exclusive);
  field("separate_nodes", request.separate_nodes);
  field("arrangement", request.arrangement);
  field("sharing", request.sharing);
  field("needs_reservation", request.needs_reservation);
  field("reservation", request.reservation);
  field("flags", request.flags);
  describe(field, constraints);
  if (constraints != *request.constraints) request.constraints.edit() = std::move(constraints);
  if (request.groups.empty()) request.groups.emplace_back();
  if (field.reads()) request.complete_placement();
  require_procs_in_range(request.procs(), 1);
}

void describe(Fields& field, RequestedAmount& amount) {
  std::optional value{amount.value};
  field.required("name", amount.name);
  field.any_number("value", value);
  amount.value = value.value_or(0);
  field("is_size", amount.is_size);
}

void describe(Fields& field, JobRanking& ranking) {
  field.signed_integer("priority", ranking.priority);
  field("amounts", ranking.amounts);
  field("accrue_type", ranking.accrue_type);
  field("eligible_time", ranking.eligible_time);
  field("accruing_since", ranking.accruing_since);
  field("preempted", ranking.preempted);
  field("preempt_targets", ranking.preempt_targets);
  field("labels", ranking.labels);
  field("kept_while_suspended", ranking.kept_while_suspended);
}

// The state and the allocation are read first, so that a job whose other fields are unreadable still holds its nodes.
void describe(Fields& field, Job& job) {
  field.required("id", job.id);
  field.always_written("state", job.state);
  field("allocation", job.allocation);
  field("user", job.credentials.user);
  field("group", job.credentials.group);
  field("account", job.credentials.account);
  field("class", job.credentials.queue);
  field("qos", job.credentials.qos);
  field("submitted", job.submitted);
  if (field.reads()) job.created = job.submitted;
  field("created", job.created, job.submitted);
  field("started", job.started);
  field("ended", job.ended);
  field("start_count", job.start_count);
  field("name", job.name);
  field("submitter", job.submitter);
  field("project", job.project);
  if (field.reads()) job.credentials.project = job.project;
  field("project_for_limits", job.credentials.project, job.project);
  field("walltime", job.walltime);
  field("min_walltime", job.min_walltime);
  field("soft_walltime", job.soft_walltime);
  field("estimated_soft_walltime", job.estimated_soft_walltime);
  field("earliest_start", job.earliest_start);
  field("estimated_start", job.estimated_start);
  field("holds", job.manager_holds);
  field("never_offered", job.never_offered);
  field("dependencies", job.dependencies);
  field.signed_integer("exit_status", job.exit_status);
  field("cpu_time", job.used.cpu_time);
  field("memory_used", job.used.memory);
  field("swap_used", job.used.swap);
  field("walltime_used", job.walltime_used);
  field("processes", job.processes);
  field("rerunnable", job.rerunnable, true);
  field("takes_comments", job.takes_comments, true);
  field("comment", job.comment);
  field("unapplied", job.unapplied);
  field("unreadable", job.unreadable);
  field.signed_integer("queue_rank", job.queue_rank, unlimited);
  auto ranking = *job.ranking;
  field("ranking", ranking);
  if (ranking != *job.ranking) job.ranking.edit() = std::move(ranking);
  describe(field, job.request);
  std::string extensions;
  field("extensions", extensions);
  apply_extensions(extensions, job);
  if (field.reads()) require_within_limits(job);
}

void describe(Fields& field, MeasuredNode& measured) {
  auto& [node, load] = measured;
  field.required("name", node.name);
  field.always_written("state", node.state);
  field.required("resources", node.configured);
  field("features", node.features);
  field("arch", node.arch);
  field("opsys", node.opsys);
  field("unaccounted_procs", node.unaccounted_procs);
  auto unaccounted = *node.unaccounted;
  auto rules = *node.rules;
  field("unaccounted", unaccounted);
  field("max_jobs", rules.max_jobs);
  field("max_jobs_per_user", rules.max_jobs_per_user);
  field("max_jobs_per_group", rules.max_jobs_per_group);
  field("no_multinode_jobs", rules.no_multinode_jobs);
  std::optional priority{rules.priority};
  if (priority == 0) priority.reset();
  field("host", node.host);
  field("sharing", rules.sharing);
  field("keeps_tasks_whole", rules.keeps_tasks_whole);
  field.signed_integer("priority", priority);
  field("indirect", rules.indirect);
  field("installable", rules.installable);
  rules.priority = priority.value_or(0);
  if (unaccounted != *node.unaccounted) node.unaccounted.edit() = std::move(unaccounted);
  if (rules != *node.rules) node.rules.edit() = rules;
  field("note", node.note);
  field("offline_too", node.offline_too);
  field("load", load.load);
  field("free_swap", load.free_swap);
  field("free_disk", load.free_disk);
  field("free_memory", load.free_memory);
  field("indices", load.indices);
  require_name("name", node.name.view());
  require_procs_in_range(node.configured.procs(), 0);
}

void describe(Fields& field, Queue& queue) {
  std::optional priority{queue.priority};
  field.required("name", queue.name);
  field("started", queue.started, true);
  field.signed_integer("priority", priority);
  field("max_jobs", queue.max_jobs);
  field("max_jobs_per_user", queue.max_jobs_per_user);
  field("features", queue.features);
  field("hosts", queue.hosts);
  queue.priority = priority.value_or(0);
}

void describe(Fields& field, RmReservation& reservation) {
  field.required("id", reservation.id);
  field.required("start", reservation.window.start);
  field.required("end", reservation.window.end);
  field.required("class", reservation.queue);
  field("task", reservation.task, RmReservation{}.task);
  field.required("nodes", reservation.nodes);
  field("owner", reservation.owner);
  require_name("id", reservation.id);
  require_procs_in_range(reservation.task.procs(), 1);
  if (reservation.window.length() <= Seconds{0}) throw Error{"it must end after its start"};
}

void describe(Fields& field, ReservationOption& option) {
  field("kept", option.kept);
  field("added", option.added);
}

void describe(Fields& field, RmRequest& rm_request) {
  auto& terms = rm_request.terms;
  field.always_written("kind", rm_request.kind);
  field.required("job", rm_request.job);
  field("purpose", terms.purpose);
  field("as_soon_as_possible", terms.as_soon_as_possible);
  field("options", terms.options);
  field("later", terms.later);
  field("not_before", terms.not_before);
}

void describe(Fields& field, PoolItem& item) {
  field.required("name", item.name);
  field.required("amount", item.amount);
}

void describe(Fields& field, PoolUse& use) {
  field.required("name", use.resource);
  field.required("amount", use.amount);
  field("start", use.window.start);
  field("end", use.window.end, end_of_time);
}

void describe(Fields& field, ServerSwitches& switches) {
  field("scheduling", switches.scheduling, true);
  field("hides_others_jobs", switches.hides_others_jobs);
}

// Without a resource, the limit is on the number of jobs.
void describe(Fields& field, RunLimit& limit) {
  auto counted = limit.measure.what == Quantity::procs ? resource::procs : limit.measure.resource;
  field.always_written("per", limit.per);
  field("name", limit.name);
  field("class", limit.queue);
  field("resource", counted);
  field.required("most", limit.most);
  field("setting", limit.origin.setting);
  field("soft", limit.is_soft);
  if (!counted.empty())
    limit.measure = counted == resource::procs ? Measure{Quantity::procs} : Measure{Quantity::resource, counted};
}

void describe(Fields& field, Window& window) {
  field.required("start", window.start);
  field.required("end", window.end);
}

void describe(Fields& field, UnappliedRule& rule) {
  field.always_written("kind", rule.kind);
  field.required("name", rule.name);
  field.required("setting", rule.origin.setting);
  field("class", rule.queue);
  field("only_listed_jobs", rule.only_listed_jobs);
  field("period", rule.period);
  field("carried_by", rule.carried_by);
  field("nodes", rule.nodes);
  require_name("name", rule.name.view());
}

void describe(Fields& field, BackfillDepth& depth) {
  field("class", depth.queue);
  field.required("depth", depth.depth);
  field.required("setting", depth.origin.setting);
}

void describe(Fields& field, PreemptionMethods& methods) {
  field("percent_left", methods.percent_left, PreemptionMethods{}.percent_left);
  field.required("actions", methods.actions);
  if (contains(methods.actions, JobAction::resume)) throw Error{"actions: resume does not preempt a job"};
}

void describe(Fields& field, PreemptionRules& rules) {
  field("on", rules.is_on);
  field("levels", rules.levels);
  field.signed_integer("express_priority", rules.express_priority);
  field("methods", rules.methods);
  field("takes_latest_started", rules.takes_latest_started, true);
  field("reserves_for_preempted", rules.reserves_for_preempted);
  field("setting", rules.origin.setting);
}

void describe(Fields& field, OrderRules& rules) {
  field("formula", rules.formula);
  field("formula_setting", rules.formula_origin.setting);
  field.any_number("threshold", rules.threshold);
  field("threshold_setting", rules.threshold_origin.setting);
  field("backfill_depths", rules.backfill_depths);
  field("preemption", rules.preemption);
  field("counts_eligible_time", rules.counts_eligible_time);
  if (field.reads() && !rules.formula.empty()) std::ignore = Formula{rules.formula};  // throws if it cannot be read
}

void describe(Fields& field, QmgrSetting& setting) {
  field.required("name", setting.name);
  field("resource", setting.resource);
  field("value", setting.value);
}

void describe(Fields& field, AdmissionRules& rules) {
  field.always_written("server", rules.server);
  field("class", rules.queue);
  field("settings", rules.settings);
}

void describe(Fields& field, ForeignJob& job) {
  field.required("id", job.id);
  field.required("reason", job.reason);
}

void describe(Fields& field, SameJobs& jobs) {
  field.required("first", jobs.first);
  field.required("count", jobs.count);
}

void describe(Fields& field, Greeting& greeting) {
  auto& dialect = greeting.dialect;
  if (field.reads()) dialect = {"the resource manager", "", "", "", "", false};
  field.required("protocol", greeting.protocol);
  if (greeting.protocol != protocol_version)
    throw Error{"it speaks version {} of the protocol, and Lanai version {}", greeting.protocol, protocol_version};
  field("abilities", greeting.capabilities);
  field("product", dialect.product);
  field("release_user", dialect.release_user);
  field("release_operator", dialect.release_operator);
  field("release_system", dialect.release_system);
  field("start_queue", dialect.start_queue);
  field("has_qalter", dialect.has_qalter);
}

void describe(Fields& field, Refusal& refusal) {
  field.required("message", refusal.message);
  field.always_written("blame", refusal.blame);
}

void describe(Fields& field, Failure& failure) { field.required("message", failure.message); }
void describe(Fields& field, Warning& warning) { field.required("message", warning.message); }
void describe(Fields& /*field*/, Done& /*done*/) {}
void describe(Fields& /*field*/, Wake& /*wake*/) {}

void describe(Fields& field, AdapterRequest& request) {
  auto& config = request.config;
  field.always_written("type", request.type);
  field("id", request.id);
  field("allocation", request.allocation);
  field("option", request.option);
  field("later", request.later);
  request.type == AdapterRequest::Type::comment ? field.required("text", request.text) : field("text", request.text);
  field("time", request.time);
  field("walltime", request.walltime);
  if (request.type == AdapterRequest::Type::accrue) field.required("accrues", request.accrues);
  if (request.type == AdapterRequest::Type::answer) field.always_written("kind", request.kind);
  if (request.type != AdapterRequest::Type::hello) return;
  Amount port = config.port.value_or(0);
  field.required("protocol", request.protocol);
  field.required("name", config.name);
  field.required("read_only", request.read_only);
  field.required("timeout", config.timeout);
  field("host", config.host);
  field("port", port);
  field("config_file", config.config_file);
  field("library", config.library);
  field("scheduler", config.scheduler, ManagerConfig{}.scheduler);
  field("accounting_folder", config.accounting_folder);
  if (port > 0) config.port = static_cast<std::uint16_t>(port);
}

// NOLINTEND(misc-use-internal-linkage)

namespace {

// A user's text, such as a job's name, need not be UTF-8 and must not spoil a poll. A line that does not parse is tried
// again with a question mark for each byte that is not ASCII.
std::unique_ptr<JsonDocument> parse_line(std::string_view line) {
  auto document = std::make_unique<JsonDocument>(line, max_message_depth);
  if (!document->syntax_error().empty()) {
    std::string plain{line};
    std::ranges::replace_if(plain, [](char each) { return static_cast<unsigned char>(each) > '~'; }, '?');
    document = std::make_unique<JsonDocument>(plain, max_message_depth);
  }
  if (!document->syntax_error().empty()) throw Error{"it is not JSON"};
  return document;
}

Message blank_message(std::string_view type) {
  std::vector<std::string> words;
  for (const auto& [word, blank] : message_types()) {
    if (word == type) return blank;
  }
  for (const auto& each : message_types()) words.push_back(each.first);
  throw Error{"type: '{}' is none of {}", type, join_as_list(words)};
}

// Merges the allocation's entries for the same node, and makes the job's fields agree with its state.
void normalize_job(Job& job) {
  Allocation merged;
  std::unordered_map<Name, std::size_t> places;
  for (const auto& part : holds_nodes(job.state) || job.state == JobState::finished ? job.allocation : Allocation{}) {
    const auto place = places.try_emplace(part.node, merged.size()).first->second;
    if (place == merged.size()) merged.push_back({part.node});
    merged[place].resources.add(part.resources);
  }
  job.allocation = std::move(merged);
  if (job.walltime == Seconds{0}) job.walltime.reset();
  if (!is_waiting(job.state)) job.min_walltime.reset();
  if (job.soft_walltime == Seconds{0} || job.min_walltime) job.soft_walltime.reset();
  if (is_waiting(job.state)) job.started.reset();
  if (job.state == JobState::queued && job.manager_holds.any()) job.state = JobState::held;
  if (!job.unreadable.empty()) return;
  if (job.credentials.user.empty()) job.unreadable = "it has no user";
  if (job.submitted == Instant{}) job.unreadable = "it has no time of submission";
}

void read_job(Fields& fields, Job& job) {
  try {
    describe(fields, job);
    fields.finish();
  } catch (const Error& error) {
    if (job.id.empty()) throw;
    job.unreadable = error.what();
    job.request = {.groups = {TaskGroup{}}};
  }
  require_name("id", job.id);
  normalize_job(job);
}

}  // namespace

AdapterRequest::Type AdapterRequest::type_of(JobAction action) {
  switch (action) {
    case JobAction::requeue: return Type::requeue;
    case JobAction::suspend: return Type::suspend;
    case JobAction::checkpoint: return Type::checkpoint;
    case JobAction::resume: return Type::resume;
    case JobAction::cancel: break;
  }
  return Type::cancel;
}

JobAction AdapterRequest::job_action() const {
  for (const auto action : enum_values<JobAction>) {
    if (type_of(action) == type) return action;
  }
  throw Error{"'{}' is not an action on a job", enum_word(type)};
}

std::string to_line(AdapterRequest request) {
  Encoder encoder;
  encoder.write_record(std::move(request));
  return std::move(encoder.out).take() + '\n';
}

std::string to_line(Message message) {
  Encoder encoder;
  Fields fields{encoder};
  encoder.out.begin_object();
  for (const auto& [type, blank] : message_types()) {
    if (blank.index() == message.index()) encoder("type", type);
  }
  std::visit([&](auto& each) { describe(fields, each); }, message);
  encoder.out.end_object();
  return std::move(encoder.out).take() + '\n';
}

AdapterRequest read_adapter_request(std::string_view line) {
  std::set<std::string> unknown;
  AdapterRequest request;
  Decoder{unknown}.read_record(parse_line(line)->root(), request);
  return request;
}

Message read_message(std::string_view line, std::set<std::string>& unknown) {
  const auto document = parse_line(line);
  Decoder decoder{unknown};
  Fields fields{decoder, document->root()};
  std::string type;
  fields.required("type", type);
  auto message = blank_message(type);
  if (auto* job = std::get_if<Job>(&message)) {
    read_job(fields, *job);
  } else {
    std::visit([&](auto& each) { describe(fields, each); }, message);
    fields.finish();
  }
  return message;
}

}  // namespace lanai::child
