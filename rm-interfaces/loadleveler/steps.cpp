#include "loadleveler/steps.hpp"

#include "base/size.hpp"
#include "base/text.hpp"
#include "common/extensions.hpp"
#include "common/unreadable.hpp"
#include "loadleveler/machines.hpp"
#include "loadleveler/requirements.hpp"

namespace lanai::loadleveler {
namespace {

// Values of LL_StepState.
constexpr std::int64_t completed = 8;
constexpr std::int64_t not_queued = 19;

// The Job::exit_status of a step that did not complete: 256 + SIGTERM.
constexpr std::int64_t removed_by_signal = 271;

JobState step_state(std::int64_t number) {
  using enum JobState;
  switch (number) {
    case 0: return queued;     // Idle
    case 1:                    // Pending
    case 2: return launching;  // Starting
    case 3:                    // Running
    case 21:                   // Preempt Pending
    case 22: return running;   // Resume Pending
    case 4:                    // Complete Pending
    case 5:                    // Reject Pending
    case 6:                    // Remove Pending
    case 7: return exiting;    // Vacate Pending
    case completed:
    case 10:                   // Removed
    case 12:                   // Canceled
    case 13:                   // Not Run
    case 14:                   // Terminated
    case 16: return finished;  // Submission Error
    case 9:                    // Rejected
    case 11:                   // Vacated
    case 15: return staging;   // Unexpanded
    case 17:                   // Hold
    case not_queued: return held;
    case 18: return timed;      // Deferred
    case 20: return suspended;  // Preempted
    default: throw Error{"its state is {}", number};
  }
}

// Omits the master task of a parallel step, which only launches the other tasks.
std::vector<Element> working_tasks(const Element& step) {
  std::vector<Element> all;
  for (const auto& node : step.children(LL_StepGetFirstNode, LL_StepGetNextNode))
    std::ranges::copy(node.children(LL_NodeGetFirstTask, LL_NodeGetNextTask), std::back_inserter(all));
  const auto is_master = [](const Element& task) { return task.integer(LL_TaskIsMaster) != 0; };
  if (!std::ranges::all_of(all, is_master)) std::erase_if(all, is_master);
  return all;
}

Resources needs_of(const std::vector<Element>& tasks, Name job_class) {
  Resources needs{{resource::procs, 1}, {starters, 1}, {slots_of(job_class.view()), 1}};
  if (tasks.empty()) return needs;
  for (const auto& each :
       tasks.front().children(LL_TaskGetFirstResourceRequirement, LL_TaskGetNextResourceRequirement)) {
    const auto [name, amount] =
        consumable(each.text(LL_ResourceRequirementName), each.integer64(LL_ResourceRequirementValue64));
    needs.raise_to(name, amount);
  }
  return needs;
}

// How a step's tasks are grouped. Each set of tasks runs on one machine.
struct Geometry {
  std::vector<std::pair<Amount, Amount>> sets;  // pairs of (number of sets, tasks per set)
  bool apart = true;                            // no two sets may share a machine
};

Geometry geometry_of(const Element& step) {
  Geometry geometry;
  const auto text = step.text(LL_StepTaskGeometry);
  for (const auto machine : split(text, "{}() ")) {
    const auto tasks = std::ssize(split(machine, ","));
    if (geometry.sets.empty() || geometry.sets.back().second != tasks) geometry.sets.emplace_back(0, tasks);
    ++geometry.sets.back().first;
  }
  if (!geometry.sets.empty()) return geometry;
  const Amount machines =
      std::max<Amount>(parse_integer(trim(cut(step.text(LL_StepTotalNodesRequested), ",").first)).value_or(1), 1);
  const Amount total = step.integer(LL_StepTotalTasksRequested);
  const Amount blocking = step.integer(LL_StepBlocking);
  if (machines > max_procs_per_job) throw Error{"it asks for {} nodes", machines};
  if (total <= 0) return {{{machines, std::max<Amount>(step.integer(LL_StepTasksPerNodeRequested), 1)}}};
  if (blocking < 0) return {{{total, 1}}, false};
  if (blocking > 0) return {{{total / blocking, blocking}, {1, total % blocking}}, false};
  return {{{total % machines, (total / machines) + 1}, {machines - (total % machines), total / machines}}};
}

Resources multiplied(const Resources& needs, Amount tasks) {
  Resources all;
  for (const auto& [name, amount] : needs) all.add(name, std::min(amount, largest_size / tasks) * tasks);
  return all;
}

// Fills in the job's request, and returns the resources that each task uses on its machine.
Resources read_tasks(const Element& step, const std::vector<Element>& tasks, const Pool& floating, Job& job) {
  auto& request = job.request;
  const auto [sets, apart] = geometry_of(step);
  const auto needs = needs_of(tasks, job.credentials.queue);
  Resources on_machine;
  for (const auto& [name, amount] : needs) on_machine.add(name, floating.contains(name) ? 0 : amount);
  for (const auto& [count, size] : sets) {
    if (count > 0 && size > 0)
      request.groups.push_back({.count = count, .each = multiplied(on_machine, size), .max_per_node = apart ? 1 : 0});
  }
  if (request.groups.empty()) throw Error{"it has no tasks"};
  const Amount total = std::min(request.total(starters), max_procs_per_job);
  for (const auto& [name, amount] : multiplied(needs, total)) {
    if (floating.contains(name)) request.constraints.edit().generic.add(name, amount);
  }
  request.separate_nodes = apart && request.groups.size() > 1;
  request.exclusive = step.integer(LL_StepNodeUsage) == 1;
  const auto nodes = step.children(LL_StepGetFirstNode, LL_StepGetNextNode);
  if (!nodes.empty()) apply_requirements(nodes.front().text(LL_NodeRequirements), job);
  return on_machine;
}

// Until LoadLeveler reports each task's machine, assume that the tasks are spread evenly over the step's machines.
Allocation allocation_of(const Element& step, const std::vector<Element>& tasks, const Resources& each, Amount total) {
  std::vector<std::string> hosts;
  for (const auto& task : tasks) {
    for (const auto& instance : task.children(LL_TaskGetFirstTaskInstance, LL_TaskGetNextTaskInstance))
      hosts.push_back(instance.text(LL_TaskInstanceMachineName));
  }
  std::erase(hosts, "");
  const auto machines =
      hosts.empty() ? step.children(LL_StepGetFirstMachine, LL_StepGetNextMachine) : std::vector<Element>{};
  for (std::size_t task = 0; !machines.empty() && std::cmp_less(task, total); ++task)
    hosts.push_back(machines[task % machines.size()].text(LL_MachineName));
  Allocation allocation;
  std::unordered_map<Name, std::size_t> places;
  for (const auto& host : hosts) {
    const auto place = places.try_emplace(Name{host}, allocation.size()).first->second;
    if (place == allocation.size()) allocation.push_back({Name{host}});
    allocation[place].resources.add(each);
  }
  return allocation;
}

// Shortens head.example.org.12.0 to head.12.0.
std::string short_step_id(std::string_view id) {
  const auto numbers = id.rfind('.', id.rfind('.') - 1);
  return numbers == std::string_view::npos ? std::string{id}
                                           : std::string{cut(id, ".").first}.append(id.substr(numbers));
}

void read_history(const Element& step, Job& job) {
  const auto state = step.integer(LL_StepState);
  const auto holds = step.integer(LL_StepHoldType);
  job.manager_holds = {.user = holds % 2 == 1, .system = holds >= 2};
  if (state == not_queued)
    job.manager_holds.other = Name{"its dependency is not met, or it is over one of LoadLeveler's own limits"};
  job.earliest_start = step.time(LL_StepStartDate);
  job.start_count = std::max<std::int64_t>(step.integer(LL_StepStartCount), 0);
  job.rerunnable = step.integer(LL_StepRestart) != 0;
  if (const Seconds limit{step.integer64(LL_StepWallClockLimitHard64)};
      limit > Seconds{0} && limit < Seconds{INT32_MAX})
    job.walltime = limit;
  job.state = step_state(state);
  if (!is_waiting(job.state)) job.started = step.time(LL_StepDispatchTime);
  if (job.state != JobState::finished) return;
  const auto code = step.integer(LL_StepCompletionCode);
  job.ended = step.time(LL_StepCompletionDate);
  job.exit_status =
      state == completed ? std::max<std::int64_t>(code, 0) >> (code > UINT8_MAX ? 8 : 0) : removed_by_signal;
}

}  // namespace

Step read_step(const Element& job, const Element& step, const Pool& floating) {
  Step result{.full_id = step.text(LL_StepID)};
  auto& converted = result.job;
  const auto owner = job.child(LL_JobCredential);
  const auto group = step.text(LL_StepLoadLevelerGroup);
  converted.id = short_step_id(result.full_id);
  converted.name = job.text(LL_JobName);
  converted.credentials = {Name{owner.text(LL_CredentialUserName)},
                           Name{group.empty() || group == "No_Group" ? owner.text(LL_CredentialGroupName) : group},
                           Name{step.text(LL_StepAccountNumber)}, Name{step.text(LL_StepJobClass)}};
  converted.created = converted.submitted = job.time(LL_JobSubmitTime).value_or(Instant{});
  const auto tasks = working_tasks(step);
  Resources each{{resource::procs, 1}};
  try_read_request(converted, [&] { each = read_tasks(step, tasks, floating, converted); });
  try_read(converted, [&] { read_history(step, converted); });
  if (!is_waiting(converted.state))
    converted.allocation = allocation_of(step, tasks, each, converted.request.total(starters));
  for (const auto& adapter : step.children(LL_StepGetFirstAdapterReq, LL_StepGetNextAdapterReq)) {
    result.adapters.push_back(
        {adapter.text(LL_AdapterReqTypeName), adapter.text(LL_AdapterReqProtocol), adapter.text(LL_AdapterReqMode),
         std::max<std::int64_t>(adapter.integer(LL_AdapterReqInstances), 1), adapter.integer(LL_AdapterReqUsage) != 0});
    converted.request.exclusive = converted.request.exclusive || result.adapters.back().exclusive;
  }
  // As in Maui, the step's comment may hold extensions. Any other text in the comment is not reported as unapplied.
  const auto noted = converted.unapplied.size();
  const auto restrictions = converted.request.constraints->restrictions.size();
  try_read_request(converted, [&] { apply_extensions(step.text(LL_StepComment), converted); });
  if (converted.request.constraints->restrictions.size() == restrictions) converted.unapplied.resize(noted);
  return result;
}

}  // namespace lanai::loadleveler
