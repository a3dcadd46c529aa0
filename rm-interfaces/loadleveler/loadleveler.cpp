#include "loadleveler/loadleveler.hpp"

#include <cstdlib>
#include <set>

#include "base/error.hpp"
#include "base/text.hpp"
#include "common/attribute_table.hpp"
#include "loadleveler/machines.hpp"

namespace lanai::loadleveler {
namespace {

template <typename Argument>
Argument argument_of(int (*)(Argument*));
using StartInfo = decltype(argument_of(&ll_start_job_ext));
using TerminateInfo = decltype(argument_of(&ll_terminate_job));

// Whether the start call takes network usages, as it does from LoadLeveler 4.1 on. Those versions allocate adapter
// windows themselves.
template <typename Info>
constexpr bool takes_network_usage = requires(Info info) { info.networkUsage; };

// The blame and the text for an error code from ll_start_job_ext or ll_terminate_job.
std::pair<Refusal::Blame, std::string_view> meaning_of(int code) {
  using enum Refusal::Blame;
  if (code <= -20 && code >= -26) return {server, "its use of adapters is not valid"};
  if (code <= -45 && code >= -48) return {server, "its use of networks is not valid"};
  switch (code) {
    case -1: return {server, "the request is not valid"};
    case -2: return {server, "the central manager cannot be reached"};
    case -3: return {server, "out of memory"};
    case -4: return {server, "a configuration error"};
    case -5: return {race, "there is no such step"};
    case -6: return {server, "the transmission failed"};
    case -7: return {server, "the daemon's user is not a LoadLeveler administrator"};
    case -8: return {server, "the adapter was built for another version of LoadLeveler"};
    case -9: return {race, "the step is in the wrong state"};
    case -10: return {nodes, "a machine is not available"};
    case -11: return {nodes, "the class is not available on a machine"};
    case -12: return {nodes, "a machine does not meet the requirements"};
    case -13: return {server, "the number of machines is wrong"};
    case -14: return {server, "LoadLeveler's own scheduler is on; set SCHEDULER_TYPE = API"};
    case -15: return {server, "a machine is named twice"};
    default: return {server, "not a known code"};
  }
}

// Throws Error if communication failed, since the request may then have taken effect.
std::optional<Refusal> refusal_of(int code) {
  if (code == 0) return std::nullopt;
  const auto meaning = meaning_of(code);
  auto message = fmt::format("rc: {}, msg: '{}'", code, meaning.second);
  if (code == -2 || code == -6) throw Error{"LoadLeveler: {}", message};
  return Refusal{meaning.first, std::move(message)};
}

// Fills in the step id of a start or terminate request. On entry `host` is the full id, HOST.CLUSTER.PROC; it is cut
// down to HOST, the schedd's host name, which may contain dots. `info` points into `host`, which must outlive it.
void set_step_id(auto& info, std::string& host) {
  const auto take_number = [&] {
    const auto dot = host.rfind('.');
    const auto number = parse_integer(host.substr(dot + 1)).value_or(0);
    host.resize(std::min(dot, host.size()));
    return static_cast<int>(number);
  };
  info.version_num = LL_PROC_VERSION;
  info.StepId.proc = take_number();
  info.StepId.cluster = take_number();
  info.StepId.from_host = host.data();
}

template <typename Info>
int start_with_networks(Info& info, std::vector<AdapterRequest> adapters) {
  if constexpr (takes_network_usage<Info>) {
    std::vector<std::remove_pointer_t<decltype(info.networkUsage)>> usages;
    for (auto& each : adapters) {
      auto& usage = usages.emplace_back();
      usage.network_type = each.network.data();
      usage.protocol = each.protocol.data();
      usage.subsystem = each.mode.data();
      usage.windows_per_instance = each.mode == "US" ? 1 : 0;
      usage.instances_per_task = static_cast<int>(each.instances);
      usage.exclusive = each.exclusive ? 1 : 0;
    }
    info.networkUsageCount = static_cast<int>(usages.size());
    info.networkUsage = usages.empty() ? nullptr : usages.data();
    return ll_start_job_ext(&info);
  } else {
    return ll_start_job_ext(&info);
  }
}

void read_cluster(ManagerInfo& manager_info, std::vector<std::string>& warnings) {
  const Query clusters{CLUSTERS};
  for (const auto& cluster : clusters.objects()) {
    if (const auto type = cluster.text(LL_ClusterSchedulerType); !type.empty() && type != "API")
      warnings.push_back(
          fmt::format("LoadLeveler's SCHEDULER_TYPE is {}, and must be API for Lanai to start steps", type));
    for (const auto& each : cluster.children(LL_ClusterGetFirstResource, LL_ClusterGetNextResource)) {
      const auto [name, amount] = consumable(each.text(LL_ResourceName), each.integer64(LL_ResourceInitialValue64));
      if (name != resource::procs && !resource::is_size(name)) manager_info.add_to_pool(name, amount);
    }
  }
}

}  // namespace

LoadLeveler::LoadLeveler(const ManagerConfig& config, bool /*read_only*/) {
  // NOLINTNEXTLINE(concurrency-mt-unsafe): no other thread reads the environment
  if (!config.config_file.empty()) ::setenv("LOADL_CONFIG", config.config_file.c_str(), 1);
}

PollResult LoadLeveler::read(bool /*refresh_nodes*/) {
  PollResult poll_result;
  ManagerInfo manager_info{.dialect = dialect()};
  read_cluster(manager_info, poll_result.warnings);
  std::vector<Node> nodes;
  std::vector<NodeLoad> loads;
  std::set<Name> classes;
  const Query machines{MACHINES};
  for (const auto& machine : machines.objects()) {
    auto node = read_machine(machine);
    const auto slots = class_counts(machine.texts(LL_MachineConfiguredClassList));
    if (slots.empty() && machine.integer64(LL_MachineRealMemory64) <= 0) continue;  // it runs no jobs
    for (const auto& [name, count] : slots) classes.insert(name);
    nodes.push_back(std::move(node));
    loads.push_back({.load = std::max(machine.real(LL_MachineLoadAverage), 0.0)});
  }
  steps_.clear();
  Snapshot::Jobs jobs;
  const Query listed{JOBS};
  for (const auto& job : listed.objects()) {
    for (const auto& element : job.children(LL_JobGetFirstStep, LL_JobGetNextStep)) {
      auto step = read_step(job, element, manager_info.pool);
      if (!takes_network_usage<StartInfo> && std::ranges::count(step.adapters, "US", &AdapterRequest::mode) > 0)
        note_restriction("network", "request for adapter windows, which takes LoadLeveler 4.1", step.job);
      jobs.push_back(std::make_shared<const Job>(std::move(step.job)));
      steps_.emplace(jobs.back()->id, std::move(step));
    }
  }
  std::vector<Queue> queues;
  queues.reserve(classes.size());
  for (const auto name : classes) queues.push_back({.name = name});
  poll_result.cluster =
      std::make_shared<const Snapshot>(std::make_shared<const NodeList>(std::move(nodes)), std::move(queues),
                                       std::move(jobs), std::move(loads), std::vector{manager_info});
  return poll_result;
}

// The node list names a machine once for each task on it. A return code of 0 means only that the request was accepted;
// a later poll shows whether the step started.
std::optional<Refusal> LoadLeveler::start(const Job& job, const Allocation& allocation) {
  const auto& step = steps_.at(job.id);
  std::vector<std::string> names;
  names.reserve(allocation.size());
  std::vector<char*> tasks;
  for (const auto& share : allocation)
    tasks.insert(tasks.end(), static_cast<std::size_t>(share.resources[starters]),
                 names.emplace_back(share.node.str()).data());
  tasks.push_back(nullptr);
  StartInfo info{};
  auto host = step.full_id;
  set_step_id(info, host);
  info.nodeList = tasks.data();
  return refusal_of(start_with_networks(info, step.adapters));
}

std::optional<Refusal> LoadLeveler::act(const Job& job, JobAction action, std::string_view why) {
  if (action != JobAction::cancel) return unsupported();
  TerminateInfo info{};
  auto host = steps_.at(job.id).full_id;
  std::string message{why};
  set_step_id(info, host);
  info.msg = message.data();
  return refusal_of(ll_terminate_job(&info));
}

}  // namespace lanai::loadleveler
