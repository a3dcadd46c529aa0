#include "loadleveler/machines.hpp"

#include "base/size.hpp"
#include "base/text.hpp"
#include "model/request.hpp"

namespace lanai::loadleveler {
namespace {

// An unknown state counts as offline, so that no job starts on the machine.
NodeState machine_state(std::string_view word) {
  if (word == "Idle" || word == "Running" || word == "Busy") return NodeState::up;
  return word == "Down" || word == "None" || word.empty() ? NodeState::down : NodeState::offline;
}

Amount in_bytes(std::int64_t count, Amount unit) { return std::clamp<Amount>(count, 0, largest_size / unit) * unit; }

}  // namespace

Resources::Entry consumable(std::string_view name, std::int64_t value) {
  if (name == "ConsumableMemory") return {resource::memory, in_bytes(value, megabyte)};
  if (name == "ConsumableVirtualMemory") return {resource::swap, in_bytes(value, megabyte)};
  return {name == "ConsumableCpus" ? resource::procs : Name{name}, std::clamp<Amount>(value, 0, max_procs_per_job)};
}

Resources class_counts(const std::vector<std::string>& list) {
  Resources counts;
  for (const auto& entry : list) {
    const auto [name, rest] = cut(entry, "(");
    counts.add(Name{name}, std::clamp<Amount>(parse_integer(cut(rest, ")").first).value_or(1), 0, max_procs_per_job));
  }
  return counts;
}

Node read_machine(const Element& machine) {
  Node node{.name = Name{machine.text(LL_MachineName)},
            .state = machine_state(machine.text(LL_MachineStartdState)),
            .arch = Name{machine.text(LL_MachineArchitecture)},
            .opsys = Name{machine.text(LL_MachineOperatingSystem)}};
  for (const auto& feature : machine.texts(LL_MachineFeatureList)) node.features.emplace_back(feature);
  const auto set = [&](Resources::Entry entry) {
    node.configured.add(entry.name, entry.amount - node.configured[entry.name]);
  };
  const auto drained = class_counts(machine.texts(LL_MachineDrainClassList));
  Amount slots = 0;
  set(consumable("ConsumableCpus", machine.integer(LL_MachineCPUs)));
  set(consumable("ConsumableMemory", machine.integer64(LL_MachineRealMemory64)));
  set({resource::swap, in_bytes(machine.integer64(LL_MachineVirtualMemory64), 1024)});
  set({resource::disk, in_bytes(machine.integer64(LL_MachineDisk64), 1024)});
  for (const auto& [name, count] : class_counts(machine.texts(LL_MachineConfiguredClassList))) {
    if (drained[name] == 0) set({slots_of(name.view()), count});
    slots += count;
  }
  set({starters, machine.integer(LL_MachineMaxTasks) > 0 ? machine.integer(LL_MachineMaxTasks) : slots});
  for (const auto& each : machine.children(LL_MachineGetFirstResource, LL_MachineGetNextResource))
    set(consumable(each.text(LL_ResourceName), each.integer64(LL_ResourceInitialValue64)));
  return node;
}

}  // namespace lanai::loadleveler
