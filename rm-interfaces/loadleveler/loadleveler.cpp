#include "loadleveler/loadleveler.hpp"

#include <array>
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
constexpr bool names_networks = requires(Info info) { info.networkUsage; };

std::optional<Refusal> refusal_of(int code) {
  using enum Refusal::Blame;
  constexpr std::array<std::pair<Refusal::Blame, std::string_view>, 15> known{{
      {server, "the request is not valid"},
      {server, "the central manager cannot be reached"},
      {server, "out of memory"},
      {server, "a configuration error"},
      {race, "there is no such step"},
      {server, "the transmission failed"},
      {server, "the daemon's user is not a LoadLeveler administrator"},
      {server, "the adapter was built for another version of LoadLeveler"},
      {race, "the step is in the wrong state"},
      {nodes, "a machine is not available"},
      {nodes, "the class is not available on a machine"},
      {nodes, "a machine does not meet the requirements"},
      {server, "the number of machines is wrong"},
      {server, "LoadLeveler's own scheduler is on; set SCHEDULER_TYPE = API"},
      {server, "a machine is named twice"},
  }};
  if (code == 0) return std::nullopt;
  std::pair<Refusal::Blame, std::string_view> meaning{server, "not a known code"};
  if (code < 0 && code >= -std::ssize(known)) meaning = known.at(static_cast<std::size_t>(-1 - code));
  if (code <= -20 && code >= -26) meaning.second = "its use of adapters is not valid";
  if (code <= -45 && code >= -48) meaning.second = "its use of networks is not valid";
  auto message = fmt::format("rc: {}, msg: '{}'", code, meaning.second);
  if (code == -2 || code == -6) throw Error{"LoadLeveler: {}", message};
  return Refusal{meaning.first, std::move(message)};
}

// Fills in the step id of a start or terminate request. On entry `host` is the full id, HOST.CLUSTER.PROC; it is cut
// down to HOST, the schedd's host name, which may contain dots. `info` points into `host`, which must outlive it.
void identify(auto& info, std::string& host) {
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
  if constexpr (names_networks<Info>) {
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

void read_cluster(ManagerInfo& management, std::vector<std::string>& warnings) {
  const Query clusters{CLUSTERS};
  for (const auto& cluster : clusters.objects()) {
    if (const auto type = cluster.text(LL_ClusterSchedulerType); !type.empty() && type != "API")
      warnings.push_back(
          fmt::format("LoadLeveler's SCHEDULER_TYPE is {}, and must be API for Lanai to start steps", type));
    for (const auto& each : cluster.children(LL_ClusterGetFirstResource, LL_ClusterGetNextResource)) {
      const auto [name, amount] = consumable(each.text(LL_ResourceName), each.integer64(LL_ResourceInitialValue64));
      if (name != resource::procs && !resource::is_size(name)) management.add_to_pool(name, amount);
    }
  }
}

}  // namespace

LoadLeveler::LoadLeveler(const ManagerConfig& config, bool /*read_only*/) {
  // NOLINTNEXTLINE(concurrency-mt-unsafe): no other thread looks
  if (!config.config_file.empty()) ::setenv("LOADL_CONFIG", config.config_file.c_str(), 1);
}

PollResult LoadLeveler::read(bool /*nodes_too*/) {
  PollResult reading;
  ManagerInfo management{.dialect = dialect()};
  read_cluster(management, reading.warnings);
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
      auto step = read_step(job, element, management.pool);
      if (!names_networks<StartInfo> && std::ranges::count(step.adapters, "US", &AdapterRequest::mode) > 0)
        note_restriction("network", "request for adapter windows, which takes LoadLeveler 4.1", step.job);
      jobs.push_back(std::make_shared<const Job>(std::move(step.job)));
      steps_.emplace(jobs.back()->id, std::move(step));
    }
  }
  std::vector<Queue> queues;
  queues.reserve(classes.size());
  for (const auto name : classes) queues.push_back({.name = name});
  reading.cluster =
      std::make_shared<const Snapshot>(std::make_shared<const NodeList>(std::move(nodes)), std::move(queues),
                                       std::move(jobs), std::move(loads), std::vector{management});
  return reading;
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
  identify(info, host);
  info.nodeList = tasks.data();
  return refusal_of(start_with_networks(info, step.adapters));
}

std::optional<Refusal> LoadLeveler::act(const Job& job, JobAction act, std::string_view why) {
  if (act != JobAction::cancel) return unable();
  TerminateInfo info{};
  auto host = steps_.at(job.id).full_id;
  std::string message{why};
  identify(info, host);
  info.msg = message.data();
  return refusal_of(ll_terminate_job(&info));
}

}  // namespace lanai::loadleveler
