// The routes about the scheduler itself: its health, its configuration, and stopping it.
#include <unistd.h>
#include <thread>

#include "base/text.hpp"
#include "config/listing.hpp"
#include "config/loader.hpp"
#include "config/name_check.hpp"
#include "daemon/api/routes.hpp"
#include "daemon/monitor/metrics/queue_figures.hpp"
#include "daemon/monitor/monitor.hpp"
#include "explain/reports/reporter.hpp"
#include "explain/reports/unapplied_rules.hpp"
#include "offline/dump/saved_pass.hpp"
#include "protocol/control_report.hpp"
#include "protocol/policy_report.hpp"
#include "registry.hpp"

namespace lanai::routes {
namespace {

void add_cluster(const View& view, const NodeHistory& history, StatusReport& report) {
  report.nodes = history.counts();
  if (const auto& model = view.plan().wait_model) report.start_ranges = model->counts;
  const Reporter reporter{view};
  const auto totals = reporter.totals();
  report.procs_up = totals.procs_up;
  report.procs_active = totals.procs_active;
  report.procs_reserved = totals.procs_reserved;
  report.jobs = reporter.counts({}).states;
  const QueueFigures queue{view, view.plan().now};
  report.backlog = queue.all.backlog;
  report.longest_wait = queue.all.longest_wait.count();
  report.reservations = std::ssize(*view.plan().reservations);
  report.unapplied_rules = list_unapplied_rules(view.cluster(), view.config());
  for (const auto& rule : report.unapplied_rules) {
    if (rule.needs_attention())
      report.problems.push_back(
          rule.name + (rule.blocks() ? " is not applied, and blocks " + rule.covers : " is not known to Lanai"));
  }
}

// This must also answer when there is no View, since that is when an administrator needs it most.
StatusReport status_of(Exchange& exchange) {
  try {
    exchange.view();
  } catch (const Rejection& rejection) {
    if (exchange.status().managers.front().fault.empty()) exchange.notices.emplace_back(rejection.what());
  }
  const auto* monitor = exchange.services.monitor;
  const auto of_monitor = monitor != nullptr ? monitor->health().notices() : std::vector<std::string>{};
  std::ranges::copy(of_monitor, std::back_inserter(exchange.notices));
  const auto& latest = exchange.status();
  StatusReport report{.version = PACKAGE_VERSION,
                      .mode = latest.config->mode.value == ServerMode::test ? "TEST" : "NORMAL",
                      .started = to_epoch(exchange.services.started),
                      .stopped = latest.controls.is_stopped(exchange.services.clock().wall),
                      .manager_answers = latest.view && !exchange.is_stale(),
                      .state_is_saved = latest.is_state_saved(),
                      .iterations = latest.stats.iterations,
                      .iteration_seconds = std::chrono::duration<double>{latest.stats.iteration_time}.count(),
                      .role = latest.role(exchange.services.clock().steady)};
  for (const auto& manager : latest.managers) report.poll_seconds = std::max(report.poll_seconds, manager.reads.last);
  if (latest.group) report.daemons = latest.group->daemons;
  for (const auto& problems :
       {latest.problems(exchange.services.clock().steady), of_monitor, exchange.services.problems()}) {
    for (const auto& each : problems) report.problems.push_back(printable(each));
  }
  if (latest.view) add_cluster(*latest.view, *latest.stats.nodes.history(), report);
  return report;
}

std::vector<ManagerReport> managers_of(const Exchange& exchange) {
  const auto& latest = exchange.status();
  std::vector<ManagerReport> reports;
  for (const auto& each : latest.managers) {
    const auto& config = latest.config->managers[reports.size()];
    reports.push_back({.name = printable(config.label()),
                       .type = config.type.value,
                       .answers = each.read_at && !each.is_stale(exchange.services.clock().steady),
                       .capabilities = names_of(each.capabilities),
                       .event_port = event_port_of(config),
                       .reads = each.reads.count,
                       .read_seconds = each.reads.seconds,
                       .longest_read = each.reads.longest,
                       .failures = each.failures});
  }
  return reports;
}

std::string source_of(const ConfigLocation& origin) {
  if (origin.file.empty()) return "default";
  const auto file = Path{origin.file.view()}.filename().string();
  return origin.line > 0 ? fmt::format("{}:{}", file, origin.line) : file;
}

std::string stop_scheduling(Exchange& exchange, const ControlRequest& wanted) {
  constexpr std::int64_t most = 1'000'000'000;
  const auto present = exchange.status().stats.iterations;
  const auto to_go = wanted.iterations.value_or(std::max<std::int64_t>(wanted.iteration.value_or(0), 0) - present);
  const auto passes = std::clamp<std::int64_t>(to_go, 0, most);
  exchange.execute(StopScheduling{passes});
  exchange.notices.emplace_back("a stop outlasts a restart of the daemon");
  return fmt::format("scheduling will stop {} at iteration {}",
                     passes > 0 ? "in " + counted(passes, "iteration") : "immediately", present + passes);
}

std::string resume_scheduling(Exchange& exchange, const ControlRequest& wanted) {
  const auto delay = std::clamp(Seconds{wanted.seconds.value_or(0)}, Seconds{0}, forever / 2);
  const bool waits = delay > Seconds{0} && exchange.status().controls.is_stopped(exchange.services.clock().wall);
  const auto when = waits ? "in " + format_duration(delay) : "immediately";
  exchange.execute(ResumeScheduling{delay});
  return "scheduling will resume " + when;
}

std::string control_scheduler(Exchange& exchange, const ControlRequest& wanted) {
  if (wanted.action == "stop") return stop_scheduling(exchange, wanted);
  if (wanted.action == "resume") return resume_scheduling(exchange, wanted);
  if (wanted.action == "reset-statistics") {
    exchange.execute(ResetStatistics{});
    return "statistics reset on " + format_date(exchange.services.clock().wall);
  }
  if (wanted.action != "shutdown")
    throw Error{"'{}' is not an action; they are stop, resume, shutdown and reset-statistics", wanted.action};
  exchange.record_if_possible("shut the scheduler down");
  exchange.services.shut_down();
  return "scheduler will be shutdown immediately";
}

// What the leader knows of a standby is a moment old, so a standby that is not ready gets a second to become so.
std::string give_up_lead(const Exchange& exchange, const std::string& standby) {
  using namespace std::chrono_literals;
  for (const auto deadline = SteadyClock::now() + 1s;; std::this_thread::sleep_for(10ms)) {
    try {
      return exchange.services.hand_over(standby, exchange.issuer());
    } catch (const NotSaved&) {
      throw;
    } catch (const Error&) {
      if (SteadyClock::now() > deadline) throw;
    }
  }
}

}  // namespace

ApiResponse wake(Exchange& exchange) {
  exchange.services.wake();
  return {.head = "{}"};
}

ApiResponse status(Exchange& exchange) { return exchange.answer(status_of(exchange)); }

ApiResponse scheduler(Exchange& exchange) {
  auto summary = status_of(exchange);
  const auto managers = managers_of(exchange);
  const auto& first = managers.front();
  const auto& sums = exchange.status().stats.sums;
  return exchange.answer(SchedulerReport{.status = std::move(summary),
                                         .manager = printable(exchange.status().config->managers.front().name),
                                         .manager_type = first.type,
                                         .event_port = first.event_port,
                                         .reads = first.reads,
                                         .read_seconds = first.read_seconds,
                                         .longest_read = first.longest_read,
                                         .failures = first.failures,
                                         .proc_seconds_up = sums.proc_seconds_up,
                                         .proc_seconds_dedicated = sums.proc_seconds_dedicated,
                                         .preemptions = sums.preemptions,
                                         .proc_seconds_preempted = sums.proc_seconds_preempted,
                                         .least_utilization = sums.least_utilization.value_or(0),
                                         .least_utilized_iteration = sums.least_utilized_iteration,
                                         .managers = managers,
                                         .allocation_managers = exchange.status().config->allocation_manager.is_on()
                                                                    ? std::vector{exchange.status().allocation_manager}
                                                                    : std::vector<AmReport>{}});
}

ApiResponse control(Exchange& exchange) {
  ControlResult result{control_scheduler(exchange, from_json<ControlRequest>(exchange.request.body))};
  exchange.refresh();
  return exchange.answer(std::move(result));
}

ApiResponse settings(Exchange& exchange) {
  SettingListing listing{PACKAGE_VERSION, ::getpid()};
  for (const auto& [name, value, origin] : list_settings(*exchange.status().config))
    listing.settings.push_back({printable(name), printable(value), printable(source_of(origin))});
  return exchange.answer(std::move(listing));
}

ApiResponse change_setting(Exchange& exchange) {
  const auto line = std::string{trim(from_json<SettingRequest>(exchange.request.body).line)};
  const auto changed = change_config(*exchange.status().config, line).config;
  if (listed_role(exchange.caller.name(), changed, exchange.services.daemon_user) != Role::admin1 ||
      !is_admin_host(exchange.request.host, changed))
    throw Error{"nothing is changed, as {} could not undo it from here; edit maui.cfg", exchange.caller.name()};
  for (const auto& remark : exchange.services.change_setting(line, exchange.issuer()))
    exchange.notices.push_back(remark.message);
  return exchange.answer(ControlResult{
      printable(fmt::format("The change lasts until maui.cfg is reloaded{}. To keep it, write there: {}",
                            exchange.status().group ? " on the leader" : " or the daemon restarts", line))});
}

ApiResponse hand_over(Exchange& exchange) {
  using namespace std::chrono_literals;
  const auto wanted = from_json<HandoverRequest>(exchange.request.body);
  if (!exchange.status().group) throw Error{"there is no standby, as this daemon runs without STATECFG"};
  const auto successor = give_up_lead(exchange, wanted.to);
  const auto deadline = SteadyClock::now() + exchange.status().config->shared_state.lease;
  for (exchange.refresh(); !exchange.status().group->other_leader; exchange.refresh()) {
    if (SteadyClock::now() > deadline || exchange.services.is_stopping())
      throw Rejection{Http::unavailable, "the lead is given up, but {} has not taken it; see 'lanai status'",
                      successor};
    std::this_thread::sleep_for(10ms);
  }
  const AnswerContext context{to_epoch(exchange.services.clock().wall)};
  const ControlResult result{printable(exchange.status().group->other_leader->address) + " is now the leader"};
  return {.head = to_json(Answer<ControlResult>{context, result})};
}

ApiResponse reload(Exchange& exchange) {
  for (const auto& each : exchange.services.reload(exchange.issuer())) {
    if (each.severity == Severity::warning) exchange.notices.push_back(to_string(each));
  }
  exchange.refresh();
  if (const auto& view = exchange.status().view) {
    for (const auto& each : check_class_names(*exchange.status().config, view->cluster().queues()))
      exchange.notices.push_back(to_string(each));
  }
  return exchange.answer(ControlResult{"the configuration is reloaded"});
}

ApiResponse changes(Exchange& exchange) {
  ChangeListing listing;
  for (const auto& audit_record :
       exchange.services.audit_records(std::string{exchange.parameter("user")}, exchange.number("count").value_or(50)))
    listing.changes.push_back(
        {to_epoch(audit_record.at), printable(audit_record.user), audit_record.host, printable(audit_record.what)});
  return exchange.answer(std::move(listing));
}

// The loop's thread only runs the pass. Writing the dump takes far longer, and is done on this thread.
ApiResponse dump(Exchange& exchange) {
  const auto pass = exchange.dry_run();
  return {.head = dump::write(*pass.view, pass.state), .type = "application/jsonl"};
}

}  // namespace lanai::routes
