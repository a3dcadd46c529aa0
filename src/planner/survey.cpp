#include "planner/survey.hpp"

#include <algorithm>
#include <utility>

namespace lanai {
namespace {

constexpr std::size_t reservations_named = 3;

}  // namespace

void FirstNodes::add(NodeIndex node) {
  for (auto& kept : std::span{nodes_}.first(count_)) {
    if (node < kept) std::swap(node, kept);
  }
  if (count_ < nodes_.size()) nodes_.at(count_++) = node;
}

Survey::Survey(const Snapshot& cluster, const Config& config, const Plan& plan)
    : cluster_{cluster},
      config_{config},
      plan_{plan},
      machine_{cluster, config},
      terms_{cluster.queues(), config},
      shapes_{machine_, config},
      occupancy_{machine_, config},
      placer_{machine_, occupancy_.timeline()},
      free_(machine_.resources().size()) {
  book();
  form_cohorts();
}

// Makes the timeline what it was at the end of the pass.
void Survey::book() {
  occupancy_.restart(plan_.now);
  occupancy_.take_unusable(plan_.troubled_nodes);
  for (JobIndex index = 0; index < plan_.decisions.size(); ++index) {
    const auto& job = cluster_.job(index);
    const auto& decision = plan_.decisions[index];
    const auto* allocation = present_allocation(job, decision.record.get());
    Window window{plan_.now, expected_end(job, decision.walltime, config_, plan_.now)};
    if (const auto* start = std::get_if<Starts>(&decision.verdict)) allocation = &start->allocation;
    const auto* reserved = std::get_if<Reserved>(&decision.verdict);
    if (reserved != nullptr) {
      allocation = &reserved->allocation;
      window = {reserved->start, reserved->start + decision.walltime};
    }
    if (allocation == nullptr) continue;
    occupancy_.take(job, *allocation, window);
    releases_.push_back({window.end, index, allocation});
    if (reserved != nullptr) {
      machine_.add_nodes_of(*allocation, promised_);
    } else if (is_exclusive(job.request, config_) && job.state != JobState::suspended) {
      machine_.add_nodes_of(*allocation, monopolised_);
    }
  }
  std::ranges::stable_sort(releases_, {}, &Release::at);
}

// By all that examine() looks at. Only on an open node does it matter what is free, or what is to come.
void Survey::form_cohorts() {
  const auto& timeline = occupancy_.timeline();
  std::map<Amounts, std::size_t> cohorts;
  Amounts marks;
  machine_.all().for_each(NodeSet::unmasked, [&](Position node) {
    const auto& data = machine_.node(node);
    marks = {static_cast<Amount>(data.state), is_avoided(data) ? 1 : 0, monopolised_.contains(node) ? 1 : 0,
             data.unaccounted_procs};
    for (const auto name : machine_.resources()) marks.push_back(data.configured[name]);
    if (timeline.open().contains(node)) {
      timeline.least_free(node, {plan_.now, plan_.now + Seconds{1}}, free_);
      marks.insert(marks.end(), free_.begin(), free_.end());
      if (promised_.contains(node)) marks.push_back(static_cast<Amount>(node));
    }
    cohort_of_.push_back(cohorts.try_emplace(marks, cohorts.size()).first->second);
  });
  cohort_count_ = cohorts.size();
}

const Shape& Survey::shape_of(JobIndex job) {
  return shapes_.of(cluster_.jobs()[job], terms_.of(cluster_.job(job).credentials));
}

auto Survey::without_own_reservation(JobIndex job, const auto& look) {
  const auto& decision = plan_.decisions[job];
  const auto* reserved = std::get_if<Reserved>(&decision.verdict);
  if (reserved == nullptr) return look();
  const Window window{reserved->start, reserved->start + decision.walltime};
  occupancy_.give_back(cluster_.job(job), reserved->allocation, window);
  auto seen = look();
  occupancy_.take(cluster_.job(job), reserved->allocation, window);
  return seen;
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
    auto census = without_own_reservation(job, [&] { return count(job, place); });
    const auto wanted = shape.parts[place].count;
    const int trouble = (census.room_ever < wanted ? 1 : 0) + (census.room_now < wanted ? 1 : 0);
    if (trouble > std::exchange(worst, std::max(worst, trouble))) entry->second = std::move(census);
  }
  return entry->second;
}

Seconds Survey::longest_to_start_now(JobIndex job) {
  const auto& shape = shape_of(job);
  const auto [entry, is_new] = longest_.try_emplace(shape.id);
  auto& longest = entry->second;
  if (!is_new || !placer_.fits_now(shape, Seconds{1})) return longest;
  for (auto too_long = forever; too_long - longest > Seconds{1};) {
    const auto middle = longest + ((too_long - longest) / 2);
    (placer_.fits_now(shape, middle) ? longest : too_long) = middle;
  }
  return longest;
}

std::optional<JobIndex> Survey::awaited(const Reserved& reserved) const {
  NodeSet wanted;
  machine_.add_nodes_of(reserved.allocation, wanted);
  const auto is_wanted = [&](const Share& share) {
    const auto node = machine_.find(share.node);
    return node && wanted.contains(*node);
  };
  for (const auto& release : std::ranges::equal_range(releases_, reserved.start, {}, &Release::at)) {
    if (std::ranges::any_of(*release.allocation, is_wanted)) return release.job;
  }
  return std::nullopt;
}

std::vector<NodeReport> Survey::nodes(JobIndex job) {
  const auto& part = shape_of(job).parts[census(job).part];
  const auto host = part.selection->filter->host;
  const auto bars = shapes_.sieve().bars(*part.selection->filter);
  return without_own_reservation(job, [&] {
    std::vector<NodeReport> reports;
    for (NodeIndex index = 0; index < machine_.nodes().size(); ++index) {
      const auto node = machine_.position_of(index);
      if (host && node != *host) continue;
      const auto bar = std::ranges::find_if(bars, [&](const Bar& each) { return each.nodes->contains(node); });
      reports.push_back(bar != bars.end() ? NodeReport{index, bar->finding}
                                          : examine(part, node, plan_.decisions[job].walltime));
    }
    return reports;
  });
}

const Survey::Tally& Survey::tally(const Selection& selection) {
  const auto [entry, is_new] = tallies_.try_emplace(&selection);
  auto& cohorts = entry->second.cohorts;
  if (!is_new) return entry->second;
  entry->second.barred = count_barred(*selection.filter);
  std::vector<std::size_t> places(cohort_count_);  // in `cohorts`, plus one
  selection.nodes.for_each(NodeSet::unmasked, [&](Position node) {
    auto& place = places[cohort_of_[node]];
    if (place == 0) {
      cohorts.push_back({.example = node});
      place = cohorts.size();
    }
    ++cohorts[place - 1].nodes;
    cohorts[place - 1].few.add(machine_.index_of(node));
  });
  std::ranges::sort(cohorts, {}, [](const Cohort& cohort) { return cohort.few.front(); });
  return entry->second;
}

std::vector<Census::Row> Survey::count_barred(const NodeFilter& filter) {
  std::vector<Census::Row> rows;
  auto left = shapes_.sieve().candidates(filter);
  std::size_t reservations = 0;
  for (auto [finding, nodes] : shapes_.sieve().bars(filter)) {
    const auto count = static_cast<Amount>(nodes->count_among(left));
    if (count == 0) continue;
    left.erase(*nodes);
    if (finding.obstacle == Obstacle::standing_reservation && ++reservations > reservations_named) finding.subject = {};
    if (rows.empty() || rows.back().finding != finding) rows.push_back({.finding = finding});
    rows.back().nodes += count;
    if (filter.host) rows.back().few.add(machine_.index_of(*filter.host));
  }
  return rows;
}

Census Survey::count(JobIndex job, std::size_t place) {
  const auto& part = shape_of(job).parts[place];
  const auto& [barred, cohorts] = tally(*part.selection);
  Census census{.part = place,
                .named_host = part.selection->filter->host.has_value(),
                .one_per_node = part.most_per_node < part.count && part.group->max_per_node == 0,
                .rows = barred};
  for (const auto& [node, nodes, few] : cohorts) {
    const auto [index, finding, tasks] = examine(part, node, plan_.decisions[job].walltime);
    census.room_now += nodes * tasks;
    if (census.room_ever < part.count && machine_.in_service().contains(node)) {
      census.room_ever += nodes * part.tasks_within(machine_.capacity(node), machine_.procs(node));
    }
    auto row = std::ranges::find(census.rows, finding, &Census::Row::finding);
    if (row == census.rows.end()) row = census.rows.insert(row, {.finding = finding});
    row->nodes += nodes;
    for (const auto each : few) row->few.add(each);
    if (finding.obstacle != Obstacle::too_small) continue;
    row->largest = std::max(row->largest, machine_.node(node).configured[finding.subject]);
  }
  std::ranges::stable_sort(census.rows, {}, [](const Census::Row& row) { return row.finding.obstacle; });
  return census;
}

// For a node of the right kind.
NodeReport Survey::examine(const Part& part, Position node, Seconds walltime) {
  const auto index = machine_.index_of(node);
  const auto& data = machine_.node(node);
  const auto procs = machine_.procs(node);
  if (part.tasks_within(machine_.capacity(node), procs) == 0) {
    const auto lack = scarce(part, machine_.capacity(node));
    const bool unknown = !data.in_service() && resource::is_size(lack) && data.configured[lack] == 0;
    if (!unknown) return {index, {Obstacle::too_small, lack}};
  }
  if (!data.in_service()) return {index, {data.state == NodeState::down ? Obstacle::down : Obstacle::offline}};
  if (is_avoided(data)) return {index, {Obstacle::avoided}};
  if (data.state == NodeState::overloaded) return {index, {Obstacle::overloaded}};
  occupancy_.timeline().least_free(node, {plan_.now, plan_.now + Seconds{1}}, free_);
  if (part.tasks_within(free_, procs) == 0) return {index, why_busy(part, node)};
  occupancy_.timeline().least_free(node, {plan_.now, plan_.now + walltime}, free_);
  const auto tasks = part.tasks_within(free_, procs);
  return {index, {tasks == 0 ? Obstacle::promised : Obstacle::none}, tasks};
}

bool Survey::is_avoided(const Node& node) const {
  const auto trouble = plan_.troubled_nodes.find(node.name);
  return trouble != plan_.troubled_nodes.end() && plan_.now < trouble->second.avoided_until;
}

// With `free_` holding what the node has free now.
Finding Survey::why_busy(const Part& part, Position node) const {
  if (monopolised_.contains(node)) return {Obstacle::monopolised};
  const auto lack = scarce(part, free_);
  const bool unlisted = machine_.node(node).unaccounted_procs > 0;
  if (unlisted && (lack.empty() || lack == resource::procs)) return {Obstacle::unlisted_work};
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
