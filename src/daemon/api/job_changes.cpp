// The routes that change jobs: their holds, priority and QOS, and whether they run.
#include <future>

#include "base/contains.hpp"
#include "base/pattern.hpp"
#include "base/text.hpp"
#include "config/reservation_syntax.hpp"
#include "daemon/api/job_command_dispatch.hpp"
#include "daemon/api/job_expression.hpp"
#include "daemon/api/routes.hpp"
#include "explain/wording/phrases.hpp"
#include "protocol/control_report.hpp"
#include "sched/policy/chosen_qos.hpp"
#include "sched/policy/grants.hpp"

namespace lanai::routes {
namespace {

// They keep the View that they are from alive.
struct Chosen {
  Chosen(Exchange& exchange, const std::vector<std::string>& expressions)
      : indexes{exchange.jobs_to_change(expressions)}, view{exchange.status().view} {
    for (const auto index : indexes) ids.push_back(printable(jobs.emplace_back(&view->job(index))->id));
  }

  std::vector<JobIndex> indexes;
  std::shared_ptr<const View> view;
  std::vector<const Job*> jobs;
  std::vector<std::string> ids;
};

HoldChange change_of(const HoldRequest& request, const Caller& caller) {
  if (request.action != "set" && request.action != "release") throw Error{"the action must be set or release"};
  if (request.holds.empty() || request.jobs.empty()) throw Error{"neither the holds nor the jobs may be empty"};
  HoldChange change{.release = request.action == "release", .by = Name{caller.name()}};
  for (const auto& kind : request.holds) {
    if (kind == "all")
      change.kinds = all_holds;
    else if (kind == "user")
      change.kinds.user = true;
    else if (kind == "system")
      change.kinds.system = true;
    else if (kind == "batch")
      change.kinds.batch = true;
    else
      throw Error{"'{}' is not a hold; they are user, system, batch and all", kind};
  }
  return change;
}

// An owner's plain releasehold is enough where a user hold is all that there is.
void authorise(HoldChange& change, const Caller& caller, const Chosen& chosen) {
  if (caller.may_manage()) return;
  const auto has_more = [&](JobIndex index) {
    const auto& record = chosen.view->record(index);
    return record.system_hold || record.batch_hold || record.deferral;
  };
  if (change.release && change.kinds == all_holds && std::ranges::none_of(chosen.indexes, has_more))
    change.kinds = {.user = true};
  if (change.kinds == HoldKinds{.user = true}) return;
  throw Rejection{Http::forbidden,
                  "request not authorized: {} is not in ADMIN1 or ADMIN2, and may change only user holds (-u) on "
                  "their own jobs",
                  caller.name()};
}

std::string hold_audit_record(const HoldChange& change, const Chosen& chosen) {
  std::vector<std::string> kinds;
  if (change.kinds.user) kinds.emplace_back("user");
  if (change.kinds.system) kinds.emplace_back("system");
  if (change.kinds.batch) kinds.emplace_back("batch");
  if (change.kinds.deferral && change.release) kinds.emplace_back("defer");
  return fmt::format("{} holds ({}) on: {}", change.release ? "released" : "set", join(kinds, ", "),
                     join(chosen.ids, " "));
}

void apply_holds(Exchange& exchange, const HoldChange& change, const Chosen& chosen) {
  std::vector<std::string> too_late;
  exchange.services.on_loop([&](Loop& loop, Moment now) {
    too_late = loop.change_holds(change, chosen.jobs, exchange.audit_record(hold_audit_record(change, chosen)), now);
  });
  if (!too_late.empty())
    exchange.notices.push_back(some_ids(too_late) + " had been started already; a hold does not stop a running job");
  std::map<std::string, std::vector<std::string>> held_in_manager;
  for (const auto* job : chosen.jobs) {
    if (change.release && job->state == JobState::held)
      held_in_manager[chosen.view->cluster().dialect(job->credentials.manager).product].push_back(job->id);
  }
  for (const auto& [product, ids] : held_in_manager)
    exchange.notices.push_back(fmt::format("{} itself still holds {}; see checkjob", product, some_ids(ids)));
}

// A running job's QOS may be what it was started for, and what exposes it to preemption.
void require_open_to_owner(Name qos, const View& view, const SchedulerState& state, JobIndex index) {
  const auto& job = view.job(index);
  if (!is_waiting(job.state) || state.draft(job.id, job.created).start)
    throw Rejection{Http::forbidden,
                    "request not authorized: job {} has started, so only an administrator can change its QOS",
                    job.short_id()};
  auto credentials = view.granted(index);
  credentials.qos = qos;
  auto allowed = allowed_qos(view.config(), credentials).names;
  if (!contains(allowed, default_name)) allowed.insert(allowed.begin(), default_name);
  if (contains(allowed, qos)) return;
  throw Rejection{Http::forbidden, "job {} does not have access to QOS {} (QOSList: {})", job.short_id(), qos.view(),
                  join(texts_of(allowed), ":")};
}

ApiResponse carry_out(Exchange& exchange, const Chosen& chosen, const std::variant<JobAction, ManualStart>& wish) {
  return exchange.answer(dispatch_orders(exchange, *chosen.view, chosen.indexes, wish));
}

ApiResponse carry_out_holds(Exchange& exchange, const HoldChange& change, const Chosen& chosen) {
  apply_holds(exchange, change, chosen);
  JobCommandReport report;
  for (const auto& id : chosen.ids) report.jobs.push_back({id});
  return exchange.answer(std::move(report));
}

// Empty if it is ALL, or the id of a job or an array that has not finished.
std::string absence_of(std::string_view name, Exchange& exchange) {
  if (name == "ALL") return "";
  if (is_whole_array(name)) {
    const auto& cluster = exchange.view_knowing({std::string{name}}).cluster();
    return select_jobs(cluster, name, false).jobs.empty() ? fmt::format("cannot locate array '{}'", name) : "";
  }
  try {
    const auto index = exchange.job_named(name);
    return exchange.view().job(index).state == JobState::finished ? fmt::format("job {} has finished", name) : "";
  } catch (const Rejection& rejection) {
    if (rejection.status != Http::not_found) throw;
    return rejection.what();
  }
}

ManualStart wish_of(const StartRequest& request, const View& view) {
  ManualStart wish{.partition = Name{request.partition},
                   .ignores_policies = request.ignore_policies || request.ignore_reservations,
                   .ignores_reservations = request.ignore_reservations};
  if (!wish.partition.empty() && !contains(view.inventory().partitions(), wish.partition))
    throw Rejection{Http::not_found, "cannot locate partition '{}'", request.partition};
  if (request.nodes.empty()) return wish;
  for (const auto& text : parse_node_expressions(request.nodes)) {
    const NodeExpression expression{text, view.config().anchored_node_expressions};
    const auto before = wish.hosts.size();
    for (const auto& node : view.cluster().nodes()) {
      if (expression.matches(node.name.view())) wish.hosts.push_back(node.name);
    }
    if (wish.hosts.size() == before) throw Rejection{Http::not_found, "no node matches '{}'", text};
  }
  return wish;
}

}  // namespace

std::string some_ids(std::vector<std::string> ids) {
  constexpr std::size_t most = 5;
  const auto count = ids.size();
  if (count > most) {
    ids.resize(most);
    ids.push_back(fmt::format("{} more", count - most));
  }
  return printable(fmt::format("{} {}", count == 1 ? "job" : "jobs", join_as_list(ids)));
}

ApiResponse change_holds(Exchange& exchange) {
  const auto wanted = from_json<HoldRequest>(exchange.request.body);
  auto change = change_of(wanted, exchange.caller);
  const Chosen chosen{exchange, wanted.jobs};
  authorise(change, exchange.caller, chosen);
  apply_holds(exchange, change, chosen);
  return exchange.answer(HoldResult{chosen.ids});
}

ApiResponse set_priority(Exchange& exchange) {
  constexpr std::int64_t highest = 1000;
  constexpr std::int64_t widest_change = 1'000'000'000;
  const auto wanted = from_json<PriorityRequest>(exchange.request.body);
  const auto [least, most] =
      wanted.relative ? std::pair{-widest_change, widest_change} : std::pair{std::int64_t{0}, highest};
  if (wanted.priority < least || wanted.priority > most)
    throw Error{"system priority must be in the range {} - {}", least, most};
  const Chosen chosen{exchange, wanted.jobs};
  exchange.amend([&](const SchedulerState& state, const View&) {
    auto changes = set_system_priority({wanted.priority, wanted.relative}, chosen.jobs, state);
    changes.audit_records.push_back(
        exchange.audit_record(fmt::format("set the {} priority {} on: {}", wanted.relative ? "relative" : "system",
                                          wanted.priority, join(chosen.ids, " "))));
    return changes;
  });
  return exchange.answer(HoldResult{chosen.ids});
}

ApiResponse set_qos(Exchange& exchange) {
  const auto wanted = from_json<QosRequest>(exchange.request.body);
  const Chosen chosen{exchange, wanted.jobs};
  const ChosenQos choice{Name::if_known(wanted.qos), exchange.caller.may_manage()};
  exchange.amend([&](const SchedulerState& state, const View& view) {
    if (!view.config().known_qos.contains(choice.qos))
      throw Error{"invalid QOS specified: there is none named '{}'", wanted.qos};
    for (const auto* job : chosen.jobs) {
      const auto index = view.cluster().find_job(job->id);
      if (index && !choice.granted) require_open_to_owner(choice.qos, view, state, *index);
    }
    auto changes = choose_qos(choice, chosen.jobs, state);
    changes.audit_records.push_back(
        exchange.audit_record(fmt::format("set the QOS {} on: {}", wanted.qos, join(chosen.ids, " "))));
    return changes;
  });
  return exchange.answer(HoldResult{chosen.ids});
}

// There are no patterns, so that a slip cannot cancel other jobs. A job that has gone does not spare the rest.
ApiResponse cancel(Exchange& exchange) {
  std::vector<std::string> names;
  JobCommandReport report;
  const auto wanted = from_json<CancelRequest>(exchange.request.body);
  if (wanted.at_most.value_or(1) < 1) throw Error{"at_most must be at least 1"};
  for (const auto& list : wanted.jobs) {
    for (const auto name : split(list, ",")) {
      const auto error = absence_of(name, exchange);
      if (error.empty())
        names.emplace_back(name);
      else if (!wanted.ignore_absent)
        report.jobs.push_back({printable(name), printable(error)});
    }
  }
  if (names.empty() && report.jobs.size() == 1) throw Rejection{Http::not_found, "{}", report.jobs.front().error};
  if (names.empty() && (wanted.ignore_absent || !report.jobs.empty())) return exchange.answer(std::move(report));
  const Chosen chosen{exchange, names};
  auto done =
      dispatch_orders(exchange, *chosen.view, chosen.indexes, JobAction::cancel, wanted.at_most.value_or(unlimited));
  done.jobs.insert(done.jobs.begin(), report.jobs.begin(), report.jobs.end());
  return exchange.answer(std::move(done));
}

ApiResponse start(Exchange& exchange) {
  const auto wanted = from_json<StartRequest>(exchange.request.body);
  const auto index = exchange.job_named(wanted.job);
  const Chosen chosen{exchange, {is_whole_array(wanted.job) ? wanted.job : exchange.view().job(index).id}};
  if (wanted.only_clear)
    return carry_out_holds(exchange, {true, {.deferral = true}, Name{exchange.caller.name()}}, chosen);
  return carry_out(exchange, chosen, wish_of(wanted, *chosen.view));
}

ApiResponse order(Exchange& exchange) {
  // In the order of JobAction.
  constexpr std::array<std::string_view, 5> acts{"requeue", "suspend", "checkpoint", "resume", "cancel"};
  const auto wanted = from_json<JobCommandRequest>(exchange.request.body);
  const auto* const act = std::ranges::find(acts, wanted.action);
  if (act == acts.end() && wanted.action != "hold" && wanted.action != "start")
    throw Error{"'{}' is not an action; they are cancel, checkpoint, requeue, suspend, resume, hold and start",
                wanted.action};
  const Chosen chosen{exchange, wanted.jobs};
  if (act != acts.end()) return carry_out(exchange, chosen, static_cast<JobAction>(act - acts.begin()));
  if (wanted.action == "start") return carry_out(exchange, chosen, ManualStart{});
  return carry_out_holds(exchange, {false, {.system = true}, Name{exchange.caller.name()}}, chosen);
}

}  // namespace lanai::routes
