#include "explain/reports/reporter.hpp"

#include <fmt/core.h>
#include <algorithm>
#include <map>
#include <unordered_set>

#include "base/contains.hpp"
#include "base/text.hpp"
#include "config/config.hpp"
#include "explain/job_status.hpp"
#include "explain/reports/estimate.hpp"
#include "explain/reports/nodes.hpp"
#include "explain/wording/pending_reason.hpp"
#include "explain/wording/phrases.hpp"
#include "explain/wording/resources.hpp"
#include "explain/wording/why.hpp"
#include "sched/placement/node_filter.hpp"
#include "sched/plan_replay.hpp"

namespace lanai {
namespace {

std::vector<std::string> holds_of(const JobRecord& record) {
  std::vector<std::string> holds;
  if (record.batch_hold) holds.emplace_back("batch");
  if (record.system_hold) holds.emplace_back("system");
  if (record.user_hold) holds.emplace_back("user");
  if (record.deferral) holds.emplace_back("defer");
  return holds;
}

std::vector<std::string> holds_of(const ManagerHolds& set) {
  std::vector<std::string> holds;
  if (set.user) holds.emplace_back("user");
  if (set.operators) holds.emplace_back("operator");
  if (set.system) holds.emplace_back("system");
  return holds;
}

bool has_credentials(const View& view, JobIndex index, const JobFilter& filter) {
  const auto matches = [](std::string_view wanted, Name name) { return wanted.empty() || name.view() == wanted; };
  const auto& asked = view.job(index).credentials;
  const auto& granted = view.decision(index);
  return matches(filter.user, asked.user) && matches(filter.group, asked.group) && matches(filter.queue, asked.queue) &&
         matches(filter.account, granted.account) && matches(filter.qos, granted.qos);
}

bool is_node_in(Name partition, const Inventory& inventory, std::optional<NodeIndex> node) {
  return partition.empty() || (node && inventory.partition(*node) == partition);
}

// Adds up what running and starting jobs have in the partition, and returns their nodes.
std::unordered_set<Name> add_active_jobs(const View& view, Name partition, ClusterTotals& totals) {
  std::unordered_set<Name> nodes;
  for (JobIndex index = 0; index < view.cluster().jobs().size(); ++index) {
    if (job_status_of(view, index) >= JobStatus::suspended) continue;
    const auto* allocation = placement_of(view, index).first;
    if (allocation == nullptr) continue;
    for (const auto& share : *allocation) {
      if (!is_node_in(partition, view.inventory(), view.cluster().nodes().find(share.node))) continue;
      totals.procs_active += share.resources.procs();
      totals.gpus_active += share.resources[resource::gpus];
      nodes.insert(share.node);
    }
  }
  return nodes;
}

RequestPart part_of(const TaskGroup& group) {
  return {group.count, amounts_by_name(group.each), group.by_node ? group.count : 0, text_of(group.host),
          texts_of(group.features)};
}

}  // namespace

std::vector<Amount> gpus_on_nodes(const Snapshot& cluster) {
  std::vector<Amount> active(cluster.nodes().size());
  for (const auto& job : cluster.jobs()) {
    if (!holds_procs(job->state)) continue;
    for (const auto& share : job->allocation) {
      const auto gpus = share.resources[resource::gpus];
      if (const auto node = gpus > 0 ? cluster.nodes().find(share.node) : std::nullopt) active[*node] += gpus;
    }
  }
  return active;
}

Amount gpus_of(const Job& job) {
  if (job.allocation.empty()) return job.request.total(resource::gpus);
  Amount gpus = 0;
  for (const auto& share : job.allocation) gpus += share.resources[resource::gpus];
  return gpus;
}

JobSummary Reporter::summary(JobIndex index, Words words) const {
  const auto& job = view_.job(index);
  const auto& decision = view_.decision(index);
  const auto& record = view_.record(index);
  const auto* starts = view_.start(index);
  JobSummary summary{.id = printable(job.id),
                     .state = std::string{to_string(job_status_of(view_, index))},
                     .priority = decision.priority,
                     .holds = holds_of(record),
                     .message = words == Words::with ? printable(maui_message(view_, index)) : "",
                     .maui_state = std::string{maui_state(view_, index)},
                     .user = text_of(job.credentials.user),
                     .group = text_of(job.credentials.group),
                     .account = text_of(decision.account),
                     .queue = text_of(job.credentials.queue),
                     .qos = text_of(decision.qos),
                     .procs = job.procs(),
                     .walltime = decision.walltime.count(),
                     .submitted = to_epoch(job.submitted),
                     .eligible = decision.eligible_time.count(),
                     .backfilled = starts != nullptr ? starts->backfilled : record.start && record.start->backfilled,
                     .gpus = gpus_of(job),
                     .suspended = record.suspension.until(view_.plan().now).count(),
                     .manager_holds = holds_of(job.manager_holds)};
  if (const auto reason = reason_of(view_, index)) summary.reason = to_string(*reason);
  if (job.used.cpu_time) summary.cpu_time = job.used.cpu_time->count();
  const auto [allocation, start] = placement_of(view_, index);
  if (start) summary.start = to_epoch(*start);
  summary.preemptible = job.request.flags.has(Flag::preemptee) || view_.flags(index).has(Flag::preemptee);
  if (allocation == nullptr) return summary;
  summary.over_soft_limit = view_.runs_over_soft_limit(index);
  summary.partition = text_of(partition_of(view_, allocation));
  summary.nodes = procs_by_node(*allocation);
  summary.hosts = hosts_by_vnode(view_.cluster().nodes(), *allocation);
  return summary;
}

JobDetail Reporter::basic_detail(JobIndex index) const {
  const auto& job = view_.job(index);
  JobDetail detail{summary(index)};
  detail.name = printable(job.name);
  std::ranges::transform(job.request.groups, std::back_inserter(detail.request), part_of);
  detail.arch = text_of(job.request.arch);
  detail.opsys = text_of(job.request.opsys);
  add_flags_and_partitions(index, detail);
  detail.rerunnable = job.rerunnable;
  detail.processor_equivalents = view_.inventory().equivalents(job.request, job.procs());
  detail.start_count = job.start_count;
  detail.defer_count = view_.record(index).defer_count;
  detail.bypass_count = view_.bypass_count(index);
  if (job.processes > 0) detail.processes = job.processes;
  return detail;
}

JobDetail Reporter::detail(JobIndex index, bool node_by_node) const {
  const auto& job = view_.job(index);
  auto detail = basic_detail(index);
  detail.why = printable(why(view_, index));
  detail.expected_run = expected_run_of(view_, index);
  detail.expected_start = expected_start_of(view_, index);
  detail.start_range = start_range_of(view_, index);
  if (!node_by_node || job.state != JobState::queued || !job.unreadable.empty() || detail.state == "starting")
    return detail;
  std::map<std::string, std::string> hosts{detail.hosts.begin(), detail.hosts.end()};
  for (const auto& report : view_.node_reports(index)) {
    const auto& node = view_.cluster().nodes()[report.node];
    detail.node_findings.emplace_back(text_of(node.name), printable(describe_node(view_, report)));
    if (!node.host.empty()) hosts.emplace(text_of(node.name), text_of(node.host));
  }
  detail.hosts.assign(hosts.begin(), hosts.end());
  return detail;
}

JobDetail Reporter::array_detail(JobIndex next, std::span<const JobIndex> jobs, bool node_by_node) const {
  std::map<JobStatus, std::int64_t> counts;
  for (const auto index : jobs) ++counts[job_status_of(view_, index)];
  std::vector<std::string> words;
  words.reserve(counts.size());
  for (const auto& [status, count] : counts) words.push_back(fmt::format("{} {}", count, to_string(status)));
  auto array = detail(next, node_by_node);
  array.id = printable(array_id_of(view_.job(next).id));
  array.why = fmt::format("It is an array with {}: {}. These details are of job {}. {}",
                          counted(std::ssize(jobs), "unfinished job"), join_as_list(words),
                          printable(view_.job(next).short_id()), array.why);
  return array;
}

std::vector<JobIndex> Reporter::select(const JobFilter& filter) const {
  std::vector<JobIndex> jobs;
  const auto consider = [&](JobIndex index, bool if_active) {
    if (!has_credentials(view_, index, filter)) return;
    if (view_.job(index).state == JobState::array_parent ||
        (filter.reader && view_.cluster().hides(view_.job(index), *filter.reader)))
      return;
    if (filter.only_held && !view_.record(index).held() && !view_.record(index).deferral) return;
    const auto status = job_status_of(view_, index);
    if (status == JobStatus::finished || (list_of(status) == List::active) != if_active) return;
    if (filter.lists.has(list_of(status))) jobs.push_back(index);
  };
  for (JobIndex index = 0; index < view_.cluster().jobs().size(); ++index) consider(index, true);
  for (const auto index : view_.plan().queue) consider(index, false);
  if (!filter.partition.empty()) keep_jobs_of(filter.partition, jobs);
  return jobs;
}

void Reporter::keep_jobs_of(Name partition, std::vector<JobIndex>& jobs) const {
  PlanReplay replay{view_.cluster(), view_.config(), view_.inventory(), view_.plan(), {}};
  std::erase_if(jobs, [&](JobIndex index) {
    if (list_of(job_status_of(view_, index)) == List::active)
      return partition_of(view_, placement_of(view_, index).first) != partition;
    return !contains(usable_partitions(view_.job(index).request, replay.access_of(index)), partition);
  });
}

ClusterTotals Reporter::totals(Name partition) const {
  ClusterTotals totals{.procs_reserved = view_.idle_reserved_procs(), .node_centric = view_.config().shows_nodes};
  auto active = add_active_jobs(view_, partition, totals);
  std::unordered_set<Name> configured;
  std::map<Name, bool> hosts;  // those that have vnodes in service, and whether one of them is active
  const auto& nodes = view_.inventory().nodes();
  for (NodeIndex index = 0; index < nodes.size(); ++index) {
    if (!is_node_in(partition, view_.inventory(), index)) continue;
    const auto& node = nodes[index];
    configured.insert(node.host.empty() ? node.name : node.host);
    totals.gpus_configured += node.configured[resource::gpus];
    // A node that is being drained counts as up while it still has jobs.
    const bool is_active = active.contains(node.name);
    if (!is_active && (!node.in_service() || view_.cluster().find_unpowered(node.name) != nullptr)) continue;
    totals.procs_up += node.configured.procs();
    totals.gpus_up += node.configured[resource::gpus];
    if (node.host.empty()) {
      ++totals.nodes_up;
    } else if (is_active || node.configured.procs() > 0) {
      hosts[node.host] = hosts[node.host] || is_active;
      active.erase(node.name);
    }
  }
  totals.nodes_configured = std::ssize(configured);
  totals.nodes_up += std::ssize(hosts);
  totals.nodes_active = std::ssize(active) + std::ranges::count_if(hosts, [](const auto& host) { return host.second; });
  return totals;
}

QueueReport Reporter::queue(const JobFilter& filter) const {
  QueueReport report{totals(filter.partition)};
  const auto jobs = select(filter);
  report.jobs.reserve(jobs.size());
  for (const auto index : jobs) report.jobs.push_back(summary(index));
  return report;
}

QueueSummary Reporter::queue_summary(const JobFilter& filter) const {
  QueueSummary report{totals(filter.partition)};
  for (const auto index : select(filter)) {
    switch (list_of(job_status_of(view_, index))) {
      case List::active: ++report.active; break;
      case List::idle: ++report.idle; break;
      case List::blocked: ++report.blocked; break;
    }
  }
  return report;
}

QueueCounts Reporter::counts(const JobFilter& filter) const {
  QueueCounts counts;
  for (auto state = 0; state < static_cast<int>(JobStatus::finished); ++state)
    counts.states.emplace_back(to_string(static_cast<JobStatus>(state)), 0);
  for (const auto index : select(filter)) {
    ++counts.total;
    ++counts.states[static_cast<std::size_t>(job_status_of(view_, index))].second;
  }
  return counts;
}

void Reporter::add_flags_and_partitions(JobIndex index, JobDetail& detail) const {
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
  detail.partition_mask = texts_of(request.constraints->partitions);
}

}  // namespace lanai
