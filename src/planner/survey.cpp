#include "planner/survey.hpp"

#include <algorithm>
#include <utility>

namespace lanai {
namespace {

constexpr std::size_t nodes_named = 3;

}  // namespace

Survey::Survey(const Snapshot& cluster, const Config& config, const Plan& plan)
    : cluster_{cluster},
      config_{config},
      plan_{plan},
      machine_{cluster, config},
      terms_{cluster, config},
      shapes_{machine_, config},
      occupancy_{machine_, config, plan.troubled_nodes, plan.now},
      placer_{machine_, occupancy_.timeline(), plan.now},
      free_(machine_.resources().size()) {
  for (JobIndex index = 0; index < plan.decisions.size(); ++index) {
    const auto& job = cluster.job(index);
    const auto& decision = plan.decisions[index];
    occupancy_.take_present(job, decision.record.get(), decision.walltime);
    const auto* held = present_allocation(job, decision.record.get());
    if (const auto* start = std::get_if<Starts>(&decision.verdict)) {
      held = &start->allocation;
      occupancy_.take(job, *held, {plan.now, plan.now + decision.walltime});
    }
    if (held != nullptr && is_exclusive(job.request, config) && job.state != JobState::suspended) {
      for (const auto& share : *held) monopolised_.insert(share.node);
    }
    if (const auto* reserved = std::get_if<Reserved>(&decision.verdict)) {
      occupancy_.take(job, reserved->allocation, {reserved->start, reserved->start + decision.walltime});
    }
  }
}

const Shape& Survey::shape_of(JobIndex job) {
  return shapes_.of(cluster_.job(job).request, terms_.of(cluster_.job(job).credentials));
}

const Census& Survey::census(JobIndex job) {
  const auto& shape = shape_of(job);
  const auto& decision = plan_.decisions[job];
  const auto [entry, is_new] = censuses_.try_emplace(
      {shape.id, decision.walltime, is<Reserved>(decision.verdict) ? std::optional{job} : std::nullopt});
  if (!is_new) return entry->second;
  // The part that could never fit, or else one that does not fit now, or else the first.
  int worst = -1;
  for (std::size_t place = 0; place < shape.parts.size() && worst < 2; ++place) {
    auto census = count(job, place);
    const auto wanted = shape.parts[place].group->count;
    const int trouble = (census.room_ever < wanted ? 1 : 0) + (census.room_now < wanted ? 1 : 0);
    if (trouble > std::exchange(worst, std::max(worst, trouble))) entry->second = std::move(census);
  }
  return entry->second;
}

Seconds Survey::longest_to_start_now(JobIndex job) {
  const auto& shape = shape_of(job);
  const auto [entry, is_new] = longest_.try_emplace(shape.id);
  const auto fits = [&](Seconds walltime) { return placer_.fits(shape, {plan_.now, plan_.now + walltime}); };
  auto& longest = entry->second;
  if (!is_new || !fits(Seconds{1})) return longest;
  for (auto too_long = forever; too_long - longest > Seconds{1};) {
    const auto middle = longest + ((too_long - longest) / 2);
    (fits(middle) ? longest : too_long) = middle;
  }
  return longest;
}

std::vector<NodeReport> Survey::nodes(JobIndex job) { return examine(job, shape_of(job).parts[census(job).part]); }

Census Survey::count(JobIndex job, std::size_t place) {
  const auto& part = shape_of(job).parts[place];
  Census census{.part = place,
                .named_host = part.nodes->filter->host.has_value(),
                .one_per_node = part.most_per_node < part.group->count && part.group->max_per_node == 0};
  for (const auto node : part.nodes->in_service) {
    census.room_ever += part.tasks_within(machine_.capacity(node), machine_.procs(node));
  }
  for (const auto& [node, finding, tasks] : examine(job, part)) {
    census.room_now += tasks;
    auto row = std::ranges::find(census.rows, finding, &Census::Row::finding);
    if (row == census.rows.end()) row = census.rows.insert(row, {.finding = finding});
    if (++row->nodes <= static_cast<Amount>(nodes_named)) row->few.push_back(machine_.nodes()[node].name);
    if (finding.obstacle != Obstacle::too_small) continue;
    row->largest = std::max(row->largest, machine_.nodes()[node].configured[finding.subject]);
  }
  std::ranges::stable_sort(census.rows, {}, [](const Census::Row& row) { return row.finding.obstacle; });
  return census;
}

// A job's own reservation is not in its way.
std::vector<NodeReport> Survey::examine(JobIndex job, const Part& part) {
  const auto& decision = plan_.decisions[job];
  const auto* reserved = std::get_if<Reserved>(&decision.verdict);
  const auto window = reserved != nullptr ? Window{reserved->start, reserved->start + decision.walltime} : Window{};
  if (reserved != nullptr) occupancy_.give_back(cluster_.job(job), reserved->allocation, window);
  std::vector<NodeReport> reports;
  const auto host = part.nodes->filter->host;
  for (NodeIndex node = host.value_or(0); node < (host ? *host + 1 : machine_.nodes().size()); ++node) {
    reports.push_back(examine(part, node, decision.walltime));
  }
  if (reserved != nullptr) occupancy_.take(cluster_.job(job), reserved->allocation, window);
  return reports;
}

NodeReport Survey::examine(const Part& part, NodeIndex node, Seconds walltime) {
  const auto& data = machine_.nodes()[node];
  const auto procs = machine_.procs(node);
  const auto finding = part.nodes->filter->check(node, machine_, config_);
  if (finding.obstacle != Obstacle::none) return {node, finding};
  if (part.tasks_within(machine_.capacity(node), procs) == 0) {
    const auto lack = scarce(part, machine_.capacity(node));
    const bool unknown = !data.in_service() && resource::is_size(lack) && data.configured[lack] == 0;
    if (!unknown) return {node, {Obstacle::too_small, lack}};
  }
  if (!data.in_service()) return {node, {data.state == NodeState::down ? Obstacle::down : Obstacle::offline}};
  const auto trouble = plan_.troubled_nodes.find(data.name);
  if (trouble != plan_.troubled_nodes.end() && plan_.now < trouble->second.avoided_until) {
    return {node, {Obstacle::avoided}};
  }
  if (data.state == NodeState::overloaded) return {node, {Obstacle::overloaded}};
  occupancy_.timeline().least_free(node, {plan_.now, plan_.now + Seconds{1}}, free_);
  if (part.tasks_within(free_, procs) == 0) return {node, why_busy(part, data)};
  occupancy_.timeline().least_free(node, {plan_.now, plan_.now + walltime}, free_);
  const auto tasks = part.tasks_within(free_, procs);
  return {node, {tasks == 0 ? Obstacle::promised : Obstacle::none}, tasks};
}

// With `free_` holding what the node has free now.
Finding Survey::why_busy(const Part& part, const Node& node) const {
  if (monopolised_.contains(node.name)) return {Obstacle::monopolised};
  const auto lack = scarce(part, free_);
  if (node.unaccounted_procs > 0 && (lack.empty() || lack == resource::procs)) return {Obstacle::unlisted_work};
  return {lack.empty() ? Obstacle::shared : Obstacle::busy, lack};
}

// Empty when there is enough of everything.
Name Survey::scarce(const Part& part, std::span<const Amount> available) const {
  for (std::size_t place = 0; place < part.need.size(); ++place) {
    if (part.need[place] > 0 && available[place] < part.need[place]) return machine_.resources()[place];
  }
  return {};
}

}  // namespace lanai
