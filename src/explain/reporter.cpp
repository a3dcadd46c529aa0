#include "explain/reporter.hpp"

#include <algorithm>
#include <limits>
#include <unordered_set>

#include "base/text.hpp"
#include "explain/brief.hpp"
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

Reporter::Reporter(const View& view) : view_{view} {
  for (const auto& node : view.cluster().nodes()) {
    for (const auto& [name, amount] : node.configured) {
      configured_.add(name, std::min(amount, std::numeric_limits<Amount>::max() - configured_[name]));
    }
  }
}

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
                     .account = text_of(job.credentials.account),
                     .queue = text_of(job.credentials.queue),
                     .qos = text_of(decision.qos),
                     .procs = job.procs(),
                     .walltime = decision.walltime.count(),
                     .submitted = to_epoch(job.submitted),
                     .eligible = decision.credit.count(),
                     .backfilled = starts != nullptr ? starts->backfilled : record.start && record.start->backfilled};
  if (const auto reason = reason_of(view_, index)) summary.reason = to_string(*reason);
  if (job.cpu_time) summary.cpu_time = job.cpu_time->count();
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
  detail.exclusive = is_exclusive(job.request, view_.config());
  detail.rerunnable = job.rerunnable;
  detail.processor_equivalents = processor_equivalents(job);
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
  QueueReport report;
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
  for (const auto& node : view_.cluster().nodes()) {
    if (!node.in_service() && !active.contains(node.name)) continue;
    ++report.nodes_up;
    report.procs_up += node.configured.procs();
  }
  report.nodes_active = std::ssize(active);
  return report;
}

// The job's largest share of any resource of the cluster, in processors.
double Reporter::processor_equivalents(const Job& job) const {
  auto most = static_cast<double>(job.procs());
  for (const auto& [name, total] : configured_) {
    if (!resource::is_size(name)) continue;
    const double share = static_cast<double>(job.request.total(name)) / static_cast<double>(total);
    most = std::max(most, share * static_cast<double>(configured_.procs()));
  }
  return most;
}

}  // namespace lanai
