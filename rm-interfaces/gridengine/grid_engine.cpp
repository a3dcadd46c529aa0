#include "gridengine/grid_engine.hpp"

#include <unordered_set>

#include "base/contains.hpp"
#include "base/size.hpp"
#include "base/text.hpp"
#include "gridengine/accounting.hpp"

namespace lanai::gridengine {
namespace {

constexpr std::chrono::minutes choices_kept{1};

bool has_any(std::string_view letters, std::string_view wanted) {
  return letters.find_first_of(wanted) != std::string_view::npos;
}

JobState state_under_way(std::string_view letters) {
  if (has_any(letters, "d")) return JobState::exiting;
  if (has_any(letters, "sST")) return JobState::suspended;
  return has_any(letters, "t") ? JobState::launching : JobState::running;
}

}  // namespace

// What several calls of qstat say. They are not of one moment, but Grid Engine checks each start itself.
struct GridEngine::Survey {
  std::vector<Task> tasks;
  std::map<std::string, Submission> submissions;                // by number
  std::multimap<std::string, Task> parts;                       // of parallel jobs, by id
  std::map<std::string, std::unordered_set<std::string>> held;  // the ids, by qstat's word for the kind of hold
  std::map<std::string, Amount> offered;                        // tasks of each array, with those that run
  std::set<std::string> commented;                              // arrays
};

GridEngine::Survey GridEngine::survey(const Cell& cell) const {
  const auto list = [&](const std::string& states) {
    return list_tasks(commands_.xml({"qstat", "-xml", "-u", "*", "-s", states}));
  };
  Survey found{.tasks = list("prs")};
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
  return found;
}

// qselect fails when it finds nothing.
void GridEngine::confine(Job& job, const Words& selection, const Cell& cell) {
  auto choice = choices_.find(selection);
  if (choice == choices_.end()) {
    const auto result = commands_.run(selection);
    const auto words = split(result.succeeded ? std::string_view{result.output} : "");
    choice = choices_.emplace(selection, Choice{SteadyClock::now(), {words.begin(), words.end()}}).first;
  }
  std::set<Name> hosts;
  std::set<Name> queues;
  for (const auto& instance : choice->second.instances) {
    queues.emplace(cut(instance, "@").first);
    if (!cell.closed.contains(instance)) hosts.emplace(cut(instance, "@").second);
  }
  if (queues.size() == 1) job.credentials.queue = *queues.begin();
  if (const auto listed = job.request.wishes->hosts; !listed.empty())
    std::erase_if(hosts, [&](Name host) { return !contains(listed, host); });
  if (hosts.empty()) job.manager_holds.other = Name{"no open queue suits its owner and its -q, -l and -pe"};
  if (hosts.size() < cell.nodes.size()) job.request.wishes.edit().hosts = {hosts.begin(), hosts.end()};
}

Job GridEngine::waiting_job(const Task& task, const Submission& submission, Survey& found, const Cell& cell) {
  auto job = submission.job;
  auto& holds = job.manager_holds;
  job.id = task.id;
  job.takes_comments = found.commented.insert(task.number).second;
  if (!submission.is_gated && job.unreadable.empty())
    job.unreadable = "it did not come through Lanai's gate, and is left to Grid Engine's own scheduler";
  if (job.unreadable.empty()) confine(job, submission.selection, cell);
  holds.user = found.held["hu"].contains(task.id);
  holds.system = found.held["hs"].contains(task.id);
  if (found.held["hd"].contains(task.id)) holds.other = Name{"it depends on a task of another array"};
  if (has_any(task.state, "E"))
    holds.other = Name{"it is in an error state, which qstat -j explains and qmod -cj clears"};
  const bool is_held = holds.any() || !job.dependencies.empty();
  holds.array_slot = !is_held && submission.most_running > 0 && ++found.offered[task.number] > submission.most_running;
  if (job.earliest_start > last_read_) job.state = JobState::timed;
  if (is_held || holds.array_slot) job.state = JobState::held;
  return job;
}

Job GridEngine::running_job(const Task& task, const Submission& submission, const Survey& found, const Cell& cell) {
  auto job = submission.job;
  job.id = task.id;
  job.state = state_under_way(task.state);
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
    const auto known = std::ranges::find(job.allocation, host, &Share::node);
    auto& share = known != job.allocation.end() ? *known : job.allocation.emplace_back(Share{host});
    for (const auto& [name, amount] : submission.per_slot)
      share.resources.add(name, std::min(amount, largest_size / std::max<Amount>(slots, 1)) * slots);
  };
  const auto [first, end] = found.parts.equal_range(task.id);
  add(task, first == end ? task.slots : 0);
  for (auto part = first; part != end; ++part) add(part->second, part->second.slots);
  return job;
}

// What has not changed is shared with the last read.
std::shared_ptr<const Snapshot> GridEngine::snapshot(const Cell& cell, std::vector<Job> jobs) {
  auto nodes = cell.nodes;
  Snapshot::Jobs shared;
  for (auto& job : jobs) {
    for (const auto& share : job.state == JobState::suspended ? job.allocation : Allocation{}) {
      const auto node = std::ranges::find(nodes, share.node, &Node::name);
      if (node != nodes.end()) node->unaccounted_procs += share.resources.procs();
    }
    const auto earlier = last_ ? last_->find_job(job.id) : std::nullopt;
    shared.push_back(earlier && last_->job(*earlier) == job ? last_->jobs()[*earlier]
                                                            : std::make_shared<const Job>(std::move(job)));
  }
  const auto list = last_ && std::ranges::equal(nodes, last_->nodes())
                        ? last_->shared_nodes()
                        : std::make_shared<const NodeList>(std::move(nodes));
  return std::make_shared<const Snapshot>(list, cell.queues, std::move(shared), cell.loads,
                                          std::vector{cell.management});
}

Reading GridEngine::read(bool nodes_too) {
  if (nodes_too || !cell_) cell_.emplace(commands_);
  auto& cell = *cell_;
  if (!read_only_) gate_.close(std::exchange(cell.open_gates, {}));
  const auto now = SteadyClock::now();
  const bool hosts_differ = last_ && !std::ranges::equal(cell.nodes, last_->nodes(), {}, &Node::name, &Node::name);
  std::erase_if(choices_, [&](const auto& each) { return hosts_differ || now > each.second.made + choices_kept; });
  const auto previous_read = std::exchange(last_read_, wall_clock_now());
  auto found = survey(cell);
  gated_slots_.clear();
  std::vector<Job> jobs;
  std::set<std::string> unheld;
  for (const auto& task : found.tasks) {
    const auto known = found.submissions.find(task.number);
    if (known == found.submissions.end()) continue;  // it has just ended
    const auto& submission = known->second;
    const auto& job = jobs.emplace_back(task.is_pending ? waiting_job(task, submission, found, cell)
                                                        : running_job(task, submission, found, cell));
    if (!submission.is_gated) continue;
    if (task.is_pending && !has_any(task.state, "h")) unheld.insert(task.number);
    for (const auto& share : job.allocation) gated_slots_[share.node] += share.resources.procs();
  }
  if (!read_only_) gate_.hold({unheld.begin(), unheld.end()});
  last_ = snapshot(cell, std::move(jobs));
  return {ends_.added_to(*last_,
                         [&](const auto& /*ids*/) {
                           Reading recalled;
                           recall_ended(previous_read - std::chrono::minutes{1}, recalled);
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

void GridEngine::recall_ended(Instant since, Reading& reading) {
  try {
    reading.ended = read_ended_jobs(accounting_file(), since);
  } catch (const Error& error) {
    reading.warnings.push_back(unseen_ends_warning(error.what()));
  }
}

std::optional<Refusal> GridEngine::start(const Job& job, const Allocation& allocation) {
  Allocation slots;
  for (const auto& share : allocation)
    slots.push_back({share.node, {{resource::procs, gated_slots_[share.node] + share.resources.procs()}}});
  if (auto refusal = gate_.let_through(job, slots)) return refusal;
  for (const auto& share : slots) gated_slots_[share.node] = share.resources.procs();
  ends_.note_start(job.id);
  return std::nullopt;
}

std::optional<Refusal> GridEngine::act(const Job& job, Act act, std::string_view /*why*/) {
  if (act == Act::cancel) return commands_.order({"qdel", own_id(job.id)});
  return act == Act::requeue ? commands_.order({"qmod", "-rj", own_id(job.id)}) : unable();
}

std::optional<Refusal> GridEngine::comment(const Job& job, std::string_view text) {
  const std::string number{cut(job.id, "[").first};
  if (text.empty()) return commands_.order({"qalter", "-dc", std::string{comment_variable}, number});
  return commands_.order({"qalter", "-ac", fmt::format("{}={}", comment_variable, as_context(text)), number});
}

}  // namespace lanai::gridengine
