#include "gridengine/grid_engine.hpp"

#include <ranges>
#include <unordered_set>

#include "base/contains.hpp"
#include "base/size.hpp"
#include "base/text.hpp"
#include "gridengine/accounting.hpp"

namespace lanai::gridengine {
namespace {

constexpr std::chrono::minutes selection_lifetime{1};

bool has_any(std::string_view letters, std::string_view wanted) {
  return letters.find_first_of(wanted) != std::string_view::npos;
}

// The hosts and slots that one queue offers a job.
struct QueueCapacity {
  QueueChoice choice;
  Amount slots = 0;
  Amount free_slots = 0;
};

// Orders the queues that suit a job: those with enough free slots first, and then by seq_no. If a job keeps waiting
// although a queue has free slots, it lacks something else there, so the queues with enough free slots take turns at
// the front, for a minute each.
std::vector<QueueChoice> rank_queues(std::vector<QueueCapacity> capacities, const Job& job, const Cell& cell,
                                     Instant now) {
  const Amount procs = job.request.procs();
  const auto is_too_small = [&](const QueueCapacity& capacity) { return capacity.slots < procs; };
  if (!std::ranges::all_of(capacities, is_too_small)) std::erase_if(capacities, is_too_small);
  std::ranges::stable_sort(capacities, {}, [&](const QueueCapacity& capacity) {
    const auto queue = cell.cluster_queues.find(capacity.choice.queue);
    return std::pair{capacity.free_slots < procs,
                     queue != cell.cluster_queues.end() ? queue->second.sequence_number : 0};
  });
  const auto with_free_slots =
      std::ranges::count_if(capacities, [&](const QueueCapacity& capacity) { return capacity.free_slots >= procs; });
  const auto minutes = std::max<std::int64_t>((now - job.submitted) / std::chrono::minutes{1}, 0);
  if (with_free_slots > 1)
    std::rotate(capacities.begin(), capacities.begin() + (minutes % with_free_slots),
                capacities.begin() + with_free_slots);
  std::vector<QueueChoice> choices;
  choices.reserve(capacities.size());
  for (auto& capacity : capacities) choices.push_back(std::move(capacity.choice));
  return choices;
}

// Where the pass must be set to cover a whole queue: on the queue, and on each host or host group that overrides the
// queue's complex_values.
Words pass_targets(Name queue, const Cell& cell) {
  Words places{queue.str()};
  if (const auto known = cell.cluster_queues.find(queue); known != cell.cluster_queues.end()) {
    for (const auto& own : known->second.complex_value_overrides)
      places.push_back(fmt::format("{}@{}", queue.view(), own));
  }
  return places;
}

Amount amount_in(const std::map<std::string, Amount, std::less<>>& amounts, std::string_view key) {
  const auto found = amounts.find(key);
  return found != amounts.end() ? found->second : 0;
}

JobState active_state(std::string_view letters) {
  if (has_any(letters, "d")) return JobState::exiting;
  if (has_any(letters, "sST")) return JobState::suspended;
  return has_any(letters, "t") ? JobState::launching : JobState::running;
}

}  // namespace

// The combined output of several qstat calls. The calls may disagree slightly, which is safe because Grid Engine checks
// each start itself.
struct GridEngine::QstatResults {
  std::vector<Task> tasks;
  std::map<std::string, Submission> submissions;  // by job number
  std::multimap<std::string, Task> parts;         // each parallel job's slots in each queue instance, by job id
  std::map<std::string, std::unordered_set<std::string>> held;  // ids of held jobs, by qstat's hold type: hu, hs or hd
  std::map<std::string, Amount> offered;  // by job number: tasks that run or were offered to the pass, for qsub -tc
  std::set<std::string> commented;        // numbers of the jobs of which one task already takes the comment
  std::map<std::string, Amount, std::less<>> used_slots;  // by queue instance
};

GridEngine::QstatResults GridEngine::run_qstat(const Cell& cell) const {
  const auto list = [&](const std::string& states) {
    return list_tasks(commands_.xml({"qstat", "-xml", "-u", "*", "-s", states}));
  };
  QstatResults found{.tasks = list("prs")};
  if (found.tasks.empty()) return found;
  const auto details = commands_.xml({"qstat", "-xml", "-j", "*"});
  bool has_task_dependencies = false;
  for (const auto element : details.child("detailed_job_info").child("djob_info")) {
    found.submissions.try_emplace(element.child_value("JB_job_number"), element, cell);
    has_task_dependencies = has_task_dependencies || !element.child("JB_ja_ad_request_list").empty();
  }
  for (const std::string kind : {"hu", "hs", "hd"}) {
    auto& ids = found.held[kind];
    if (kind == "hd" && !has_task_dependencies) continue;
    for (auto& task : list(kind)) ids.insert(std::move(task.id));
  }
  for (const auto& task : found.tasks) found.offered[task.number] += task.is_pending ? 0 : 1;
  if (std::ranges::any_of(found.tasks, [](const Task& task) { return !task.is_pending && task.slots > 1; })) {
    for (const auto& part : list_tasks(commands_.xml({"qstat", "-xml", "-f", "-u", "*", "-s", "rs"})))
      found.parts.emplace(part.id, part);
  }
  for (const auto& task : found.tasks) {
    if (!task.is_pending && !found.parts.contains(task.id)) found.used_slots[task.instance] += task.slots;
  }
  for (const auto& [id, part] : found.parts) found.used_slots[part.instance] += part.slots;
  return found;
}

// qselect exits with an error when no queue instance matches.
const Words& GridEngine::instances_for(const Words& qselect_command) {
  auto choice = selections_.find(qselect_command);
  if (choice == selections_.end()) {
    const auto result = commands_.run(qselect_command);
    const auto words = split(result.succeeded ? std::string_view{result.output} : "");
    choice =
        selections_.emplace(qselect_command, CachedSelection{SteadyClock::now(), {words.begin(), words.end()}}).first;
  }
  return choice->second.instances;
}

// Restricts a waiting job to the hosts and queues that qselect finds for it, or marks it as held if there are none.
void GridEngine::restrict_to_suitable_queues(Job& job, const Words& qselect_command, const QstatResults& found,
                                             const Cell& cell) {
  const std::unordered_set<Name> listed{job.request.constraints->hosts.begin(), job.request.constraints->hosts.end()};
  std::set<Name> hosts;
  std::set<Name> queues;
  std::map<Name, QueueCapacity> capacities;
  Name refusal;
  for (const auto& instance : instances_for(qselect_command)) {
    const Name queue{cut(instance, "@").first};
    const Name host{cut(instance, "@").second};
    queues.insert(queue);
    if (cell.closed_instances.contains(instance) || (!listed.empty() && !listed.contains(host))) continue;
    if (const auto reason = refused_.reason_against(job, queue, host); !reason.empty()) {
      refusal = reason;
      continue;
    }
    hosts.insert(host);
    auto& capacity = capacities[queue];
    capacity.choice.queue = queue;
    capacity.choice.hosts.push_back(host);
    capacity.slots += amount_in(cell.instance_slots, instance);
    capacity.free_slots +=
        std::max<Amount>(amount_in(cell.instance_slots, instance) - amount_in(found.used_slots, instance), 0);
  }
  if (queues.size() == 1) {
    job.credentials.queue = *queues.begin();
  } else if (!capacities.empty()) {
    const auto all = std::views::values(capacities);
    job.request.constraints.edit().queues = rank_queues({all.begin(), all.end()}, job, cell, last_poll_time_);
  }
  // If Grid Engine's recent refusals leave too few slots, report the job as held, so that the pass does not defer it.
  const auto is_enough = [&](const auto& each) { return each.second.slots >= job.request.procs(); };
  if (!refusal.empty() && std::ranges::none_of(capacities, is_enough)) {
    job.manager_holds.other = refusal;
  } else if (hosts.empty()) {
    job.manager_holds.other = Name{"no open queue suits its owner and its -q, -l and -pe"};
  }
  if (hosts.size() < cell.nodes.size()) job.request.constraints.edit().hosts = {hosts.begin(), hosts.end()};
}

Job GridEngine::waiting_job(const Task& task, const Submission& submission, QstatResults& found, const Cell& cell) {
  auto job = submission.job;
  auto& holds = job.manager_holds;
  job.id = task.id;
  job.takes_comments = found.commented.insert(task.number).second;
  if (!submission.is_gated && job.unreadable.empty())
    job.unreadable = "it did not come through Lanai's gate, and is left to Grid Engine's own scheduler";
  if (job.unreadable.empty()) restrict_to_suitable_queues(job, submission.qselect_command, found, cell);
  if (submission.leaves_rerun_to_queue && !job.credentials.queue.empty())
    job.rerunnable = cell.rerunning_queues.contains(job.credentials.queue);
  holds.user = found.held["hu"].contains(task.id);
  holds.system = found.held["hs"].contains(task.id);
  if (found.held["hd"].contains(task.id)) holds.other = Name{"it depends on a task of another array"};
  if (has_any(task.state, "E"))
    holds.other = Name{"it is in an error state, which qstat -j explains and qmod -cj clears"};
  const bool is_held = holds.any() || !job.dependencies.empty();
  holds.array_slot =
      !is_held && submission.max_running_tasks > 0 && ++found.offered[task.number] > submission.max_running_tasks;
  if (job.earliest_start > last_poll_time_) job.state = JobState::timed;
  if (is_held || holds.array_slot) job.state = JobState::held;
  return job;
}

Job GridEngine::running_job(const Task& task, const Submission& submission, const QstatResults& found,
                            const Cell& cell) {
  auto job = submission.job;
  job.id = task.id;
  job.state = active_state(task.state);
  job.credentials.queue = Name{cut(task.instance, "@").first};
  if (submission.leaves_rerun_to_queue) job.rerunnable = cell.rerunning_queues.contains(job.credentials.queue);
  job.started = task.started;
  job.start_count = 1;
  job.takes_comments = task.id == task.number;
  const auto index = cut(cut(task.id, "[").second, "]").first;
  if (const auto used = submission.used.find(index.empty() ? "1" : std::string{index}); used != submission.used.end())
    job.used = used->second;
  const auto add = [&](const Task& part, Amount slots) {
    const Name host{cut(part.instance, "@").second};
    const auto known = std::ranges::find(job.allocation, host, &NodeAllocation::node);
    auto& share = known != job.allocation.end() ? *known : job.allocation.emplace_back(NodeAllocation{host});
    for (const auto& [name, amount] : submission.per_slot)
      share.resources.add(name, std::min(amount, largest_size / std::max<Amount>(slots, 1)) * slots);
  };
  const auto [first, end] = found.parts.equal_range(task.id);
  add(task, first == end ? task.slots : 0);
  for (auto part = first; part != end; ++part) add(part->second, part->second.slots);
  return job;
}

// Reuses the last poll's objects for unchanged jobs and nodes.
std::shared_ptr<const Snapshot> GridEngine::snapshot(const Cell& cell, std::vector<Job> jobs) {
  auto nodes = cell.nodes;
  Snapshot::Jobs shared;
  for (auto& job : jobs) {
    for (const auto& share : job.state == JobState::suspended ? job.allocation : Allocation{}) {
      const auto node = std::ranges::find(nodes, share.node, &Node::name);
      if (node != nodes.end()) node->unaccounted_procs += share.resources.procs();
    }
    const auto earlier = last_snapshot_ ? last_snapshot_->find_job(job.id) : std::nullopt;
    const bool is_unchanged = earlier && last_snapshot_->job(*earlier) == job;
    auto kept = is_unchanged ? last_snapshot_->jobs()[*earlier] : nullptr;
    if (!kept) kept = std::make_shared<const Job>(std::move(job));
    shared.push_back(std::move(kept));
  }
  const auto list = last_snapshot_ && std::ranges::equal(nodes, last_snapshot_->nodes())
                        ? last_snapshot_->shared_nodes()
                        : std::make_shared<const NodeList>(std::move(nodes));
  return std::make_shared<const Snapshot>(list, cell.queues, std::move(shared), cell.loads,
                                          std::vector{cell.manager_info});
}

PollResult GridEngine::read(bool refresh_nodes) {
  if (refresh_nodes || !cell_) cell_.emplace(commands_);
  auto& cell = *cell_;
  if (!read_only_) {
    gate_.close(std::exchange(cell.hosts_with_open_gate, {}));
    for (const auto queue : std::exchange(cell.queues_with_pass, {})) gate_.close_queues(pass_targets(queue, cell));
  }
  const auto now = SteadyClock::now();
  const bool hosts_differ =
      last_snapshot_ && !std::ranges::equal(cell.nodes, last_snapshot_->nodes(), {}, &Node::name, &Node::name);
  std::erase_if(selections_,
                [&](const auto& each) { return hosts_differ || now > each.second.fetched_at + selection_lifetime; });
  const auto previous_poll_time = std::exchange(last_poll_time_, wall_clock_now());
  auto found = run_qstat(cell);
  std::unordered_set<std::string_view> running;
  for (const auto& task : found.tasks) {
    if (!task.is_pending) running.insert(task.id);
  }
  refused_.forget_old(last_snapshot_ && std::ranges::any_of(last_snapshot_->jobs(), [&](const auto& job) {
                        return holds_nodes(job->state) && !running.contains(job->id);
                      }));
  gated_slots_.clear();
  std::vector<Job> jobs;
  std::set<std::string> unheld;
  for (const auto& task : found.tasks) {
    const auto known = found.submissions.find(task.number);
    if (known == found.submissions.end()) continue;  // the job ended between the qstat calls
    const auto& submission = known->second;
    const auto& job = jobs.emplace_back(task.is_pending ? waiting_job(task, submission, found, cell)
                                                        : running_job(task, submission, found, cell));
    if (!submission.is_gated) continue;
    if (task.is_pending && !has_any(task.state, "h")) unheld.insert(task.number);
    for (const auto& share : job.allocation) gated_slots_[share.node] += share.resources.procs();
  }
  if (!read_only_) gate_.hold({unheld.begin(), unheld.end()});
  last_snapshot_ = snapshot(cell, std::move(jobs));
  return {ends_.add_to(*last_snapshot_,
                       [&](const auto& /*ids*/) {
                         PollResult recalled;
                         recall_ended(previous_poll_time - std::chrono::minutes{1}, recalled);
                         return std::move(recalled.ended);
                       }),
          cell.warnings};
}

Path GridEngine::accounting_file() const {
  const auto either = [&](const std::string& name, const char* otherwise) {
    const auto value = commands_.variable(name);
    return Path{value.empty() ? otherwise : value};
  };
  const auto common = either("SGE_ROOT", "/var/lib/gridengine") / either("SGE_CELL", "default") / "common";
  return (accounting_folder_.empty() ? common : accounting_folder_) / "accounting";
}

void GridEngine::recall_ended(Instant since, PollResult& poll_result) {
  try {
    poll_result.ended = read_ended_jobs(accounting_file(), since);
  } catch (const Error& error) {
    poll_result.warnings.push_back(accounting_log_warning(error.what()));
  }
}

std::optional<Refusal> GridEngine::start(const Job& job, const Allocation& allocation) {
  Allocation slots;
  for (const auto& share : allocation)
    slots.push_back({share.node, {{resource::procs, gated_slots_[share.node] + share.resources.procs()}}});
  const bool is_pinned = cell_ && !job.request.constraints->queues.empty() && !job.credentials.queue.empty();
  if (auto refusal = gate_.start_job(job, slots, is_pinned ? pass_targets(job.credentials.queue, *cell_) : Words{})) {
    if (refusal->blame == Refusal::Blame::rule) refused_.add(job, allocation, refusal->message);
    return refusal;
  }
  for (const auto& share : slots) gated_slots_[share.node] = share.resources.procs();
  ends_.note_start(job.id);
  return std::nullopt;
}

std::optional<Refusal> GridEngine::act(const Job& job, JobAction action, std::string_view /*why*/) {
  if (action == JobAction::cancel) return commands_.run_action({"qdel", grid_engine_id(job.id)});
  return action == JobAction::requeue ? commands_.run_action({"qmod", "-rj", grid_engine_id(job.id)}) : unsupported();
}

std::optional<Refusal> GridEngine::comment(const Job& job, std::string_view text) {
  const std::string number{cut(job.id, "[").first};
  if (text.empty()) return commands_.run_action({"qalter", "-dc", std::string{comment_variable}, number});
  return commands_.run_action(
      {"qalter", "-ac", fmt::format("{}={}", comment_variable, escape_for_context(text)), number});
}

}  // namespace lanai::gridengine
