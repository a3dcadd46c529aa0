#include "explain/reporter.hpp"

#include <algorithm>
#include <unordered_set>

#include "base/text.hpp"
#include "explain/brief.hpp"
#include "explain/phrases.hpp"
#include "explain/room.hpp"
#include "explain/standing.hpp"
#include "explain/why.hpp"

namespace lanai {
namespace {

std::string text_of(Name name) { return printable(name.view()); }

// Where and when the job runs, or is to.
std::pair<const Allocation*, std::optional<Instant>> placement_of(const View& view, JobIndex index) {
  const auto& verdict = view.decision(index).verdict;
  if (const auto* start = view.start(index)) return {&start->allocation, view.plan().now};
  if (const auto* reserved = std::get_if<Reserved>(&verdict)) return {&reserved->allocation, reserved->start};
  if (const auto* preempts = std::get_if<Preempts>(&verdict)) return {&preempts->allocation, view.plan().now};
  const auto& job = view.job(index);
  const auto& record = view.record(index);
  const auto* allocation = present_allocation(job, &record);
  const bool under_way = job.started && job.state != JobState::launching;
  if (under_way || allocation == nullptr) return {allocation, job.started};
  return {allocation, record.start ? record.start->at : view.plan().now};
}

std::vector<std::string> holds_of(const JobRecord& record) {
  std::vector<std::string> holds;
  if (record.batch_hold) holds.emplace_back("batch");
  if (record.system_hold) holds.emplace_back("system");
  if (record.user_hold) holds.emplace_back("user");
  if (record.deferral) holds.emplace_back("defer");
  return holds;
}

RequestPart part_of(const TaskGroup& group) {
  RequestPart part{.tasks = group.count, .node_count = group.by_node ? group.count : 0, .host = text_of(group.host)};
  for (const auto& [name, amount] : group.each) part.each.emplace_back(text_of(name), amount);
  std::ranges::transform(group.features, std::back_inserter(part.features), text_of);
  return part;
}

}  // namespace

JobSummary Reporter::summary(JobIndex index) const {
  const auto& job = view_.job(index);
  const auto& decision = view_.decision(index);
  const auto& record = view_.record(index);
  const auto* starts = view_.start(index);
  JobSummary summary{.id = printable(job.id),
                     .state = std::string{to_string(standing_of(view_, index))},
                     .priority = decision.priority,
                     .holds = holds_of(record),
                     .message = printable(maui_message(view_, index)),
                     .maui_state = std::string{maui_state(view_, index)},
                     .user = text_of(job.credentials.user),
                     .group = text_of(job.credentials.group),
                     .account = text_of(decision.account),
                     .queue = text_of(job.credentials.queue),
                     .qos = text_of(decision.qos),
                     .procs = job.procs(),
                     .walltime = decision.walltime.count(),
                     .submitted = to_epoch(job.submitted),
                     .eligible = decision.credit.count(),
                     .backfilled = starts != nullptr ? starts->backfilled : record.start && record.start->backfilled};
  if (const auto reason = reason_of(view_, index)) summary.reason = to_string(*reason);
  if (job.used.cpu_time) summary.cpu_time = job.used.cpu_time->count();
  const auto [allocation, start] = placement_of(view_, index);
  if (start) summary.start = to_epoch(*start);
  if (allocation == nullptr) return summary;
  for (const auto& share : *allocation) summary.nodes.emplace_back(text_of(share.node), share.resources.procs());
  return summary;
}

JobDetail Reporter::detail(JobIndex index, bool node_by_node) const {
  const auto& job = view_.job(index);
  JobDetail detail{summary(index)};
  detail.why = printable(why(view_, index));
  detail.name = printable(job.name);
  std::ranges::transform(job.request.groups, std::back_inserter(detail.request), part_of);
  detail.arch = text_of(job.request.arch);
  detail.opsys = text_of(job.request.opsys);
  add_grants(index, detail);
  detail.rerunnable = job.rerunnable;
  detail.processor_equivalents = view_.inventory().equivalents(job.request, job.procs());
  detail.start_count = job.start_count;
  detail.defer_count = view_.record(index).defer_count;
  detail.bypass_count = view_.bypass_count(index);
  if (!node_by_node || job.state != JobState::queued || !job.unreadable.empty() || detail.state == "starting")
    return detail;
  for (const auto& report : view_.node_reports(index)) {
    detail.node_findings.emplace_back(text_of(view_.cluster().nodes()[report.node].name),
                                      printable(describe_node(view_, report)));
  }
  return detail;
}

QueueReport Reporter::queue(std::string_view user) const {
  QueueReport report{.procs_reserved = view_.idle_reserved_procs()};
  std::unordered_set<Name> active;
  const auto list = [&](JobIndex index) {
    if (user.empty() || view_.job(index).credentials.user.view() == user) report.jobs.push_back(summary(index));
  };
  for (JobIndex index = 0; index < view_.cluster().jobs().size(); ++index) {
    const auto standing = standing_of(view_, index);
    if (standing > Standing::suspended) continue;
    list(index);
    const auto* allocation = placement_of(view_, index).first;
    if (standing == Standing::suspended || allocation == nullptr) continue;
    report.procs_active += procs_of(*allocation);
    for (const auto& share : *allocation) active.insert(share.node);
  }
  for (const auto index : view_.plan().queue) {
    if (standing_of(view_, index) > Standing::suspended) list(index);
  }
  // A node that is being drained counts while it still has jobs.
  for (const auto& node : view_.inventory().nodes()) {
    if (!node.in_service() && !active.contains(node.name)) continue;
    ++report.nodes_up;
    report.procs_up += node.configured.procs();
  }
  report.nodes_active = std::ssize(active);
  return report;
}

ReservationSummary Reporter::summary(const Reservation& reservation) const {
  ReservationSummary summary{
      .id = printable(reservation.id),
      .kind = reservation.standing ? "standing" : "administrative",
      .start = to_epoch(reservation.is_permanent() ? view_.plan().now : reservation.window.start),
      .source = printable(cite(reservation.rules.origin))};
  if (reservation.window.end < end_of_time) summary.end = to_epoch(reservation.window.end);
  const auto& nodes = view_.inventory().nodes();
  for (const auto& [name, tasks] : reservation.nodes) {
    const auto node = nodes.find(name);
    if (!node) continue;
    const Amount all = nodes[*node].configured.procs();
    summary.procs +=
        reservation.is_whole() ? all : std::min(all, tasks * std::min(reservation.rules.task.procs(), all));
    summary.tasks.emplace_back(text_of(name), tasks);
  }
  return summary;
}

ReservationReport Reporter::reservations() const {
  ReservationReport report{.procs_reserved = view_.idle_reserved_procs()};
  for (JobIndex index = 0; index < view_.cluster().jobs().size(); ++index) {
    const auto standing = standing_of(view_, index);
    if (standing > Standing::reserved || standing == Standing::suspended) continue;
    auto job = summary(index);
    const auto start = job.start.value_or(to_epoch(view_.plan().now));
    report.reservations.push_back({.id = printable(view_.job(index).short_id()),
                                   .kind = "job",
                                   .job_state = std::move(job.maui_state),
                                   .start = start,
                                   .end = start + job.walltime + view_.record(index).suspension.past.count(),
                                   .procs = job.procs,
                                   .tasks = std::move(job.nodes)});
  }
  for (const auto& each : *view_.plan().reservations) report.reservations.push_back(summary(each));
  return report;
}

void Reporter::add_grants(JobIndex index, JobDetail& detail) const {
  const auto& request = view_.job(index).request;
  auto flags = view_.flags(index);
  detail.exclusive = is_exclusive(request, flags, view_.config());
  flags.add(request.flags);
  if (request.needs_reservation) flags.add(Flag::in_reservation);
  for (const auto& [flag, word] : {std::pair{Flag::preemptor, "PREEMPTOR"},
                                   {Flag::preemptee, "PREEMPTEE"},
                                   {Flag::in_reservation, "ADVRES"},
                                   {Flag::span, "SPAN"},
                                   {Flag::dedicated, "DEDICATEDNODE"},
                                   {Flag::no_queue, "NOQUEUE"}}) {
    if (flags.has(flag)) detail.flags.emplace_back(word);
  }
  std::ranges::transform(request.wishes->partitions, std::back_inserter(detail.partition_mask), text_of);
  const auto* allocation = placement_of(view_, index).first;
  const auto first = allocation != nullptr && !allocation->empty()
                         ? view_.cluster().nodes().find(allocation->front().node)
                         : std::nullopt;
  if (first) detail.partition = text_of(view_.inventory().partition(*first));
}

}  // namespace lanai
