#include "sched/fit_diagnosis.hpp"

#include <algorithm>
#include <utility>

namespace lanai {
namespace {

constexpr std::ptrdiff_t rules_named = 3;

// 0 if the chunk fits now, 1 if it fits only on an idle cluster, 2 if it never fits.
int trouble_of(const RejectionCounts& census) {
  const auto wanted = census.layout->parts[census.part].count;
  return (census.room_ever < wanted ? 1 : 0) + (census.room_now < wanted ? 1 : 0);
}

}  // namespace

void FirstNodes::add(NodeIndex node) {
  for (auto& kept : std::span{nodes_}.first(count_)) {
    if (node < kept) std::swap(node, kept);
  }
  if (count_ < nodes_.size()) nodes_.at(count_++) = node;
}

FitDiagnosis::FitDiagnosis(const Snapshot& cluster, const Config& config, const Inventory& inventory, const Plan& plan)
    : cluster_{cluster},
      config_{config},
      plan_{plan},
      stage_{cluster, config, inventory, plan, {}},
      machine_{stage_.machine},
      occupancy_{stage_.occupancy},
      free_(machine_.resources().size()) {
  note_engagements();
  form_cohorts();
}

void FitDiagnosis::note_engagements() {
  for (const auto& [kind, index, allocation, time] : stage_.engagements) {
    const auto& job = cluster_.job(index);
    if (time.start > plan_.now || is<Reserved>(plan_.decisions[index].verdict))
      machine_.add_nodes_of(*allocation, promised_);
    const bool is_stopped = kind == Engagement::Kind::present && job.state == JobState::suspended;
    if (time.start <= plan_.now && !is_stopped && is_exclusive(job.request, stage_.terms_of(index).flags, config_))
      machine_.add_nodes_of(*allocation, monopolised_);
    releases_.push_back({time.end, index, allocation});
  }
  std::ranges::stable_sort(releases_, {}, [](const Release& each) { return std::pair{each.at, each.job}; });
}

// Groups the nodes by everything that examine() reads. Free amounts and later reservations matter only on a node that
// has a free processor. Adding a node's own position to `marks` gives it a cohort of its own.
void FitDiagnosis::form_cohorts() {
  const auto& timeline = occupancy_.timeline();
  std::map<Amounts, std::size_t> cohorts;
  Amounts marks;
  machine_.all().for_each(NodeSet::unmasked, [&](Position node) {
    const auto& data = machine_.node(node);
    marks = {static_cast<Amount>(data.state), is_avoided(data) ? 1 : 0, monopolised_.contains(node) ? 1 : 0,
             data.unaccounted_procs};
    for (const auto name : machine_.resources())
      marks.insert(marks.end(), {data.configured[name], (*data.unaccounted)[name]});
    if (timeline.open().contains(node)) {
      timeline.least_free(node, {plan_.now, plan_.now + Seconds{1}}, free_);
      marks.insert(marks.end(), free_.begin(), free_.end());
      if (promised_.contains(node)) marks.push_back(static_cast<Amount>(node));
    }
    if (const auto& restrictions = occupancy_.restrictions(); restrictions.nodes().contains(node)) {
      marks.push_back(restrictions.watched().contains(node) ? -2 - static_cast<Amount>(node) : -1);
      std::ranges::copy(restrictions.reservations_on(node), std::back_inserter(marks));
    }
    if (const auto strain = occupancy_.strained().find(node); strain != occupancy_.strained().end())
      marks.push_back(-2 - static_cast<Amount>(node));
    cohort_of_.push_back(cohorts.try_emplace(marks, cohorts.size()).first->second);
  });
  cohort_count_ = cohorts.size();
}

auto FitDiagnosis::without_own_reservation(JobIndex job, const auto& look) {
  const auto& decision = plan_.decisions[job];
  const auto* reserved = std::get_if<Reserved>(&decision.verdict);
  if (reserved == nullptr) return look();
  const Window window{reserved->start, reserved->start + decision.walltime};
  const Occupant occupant{cluster_.job(job), stage_.access_of(job), reserved->allocation};
  occupancy_.give_back(occupant, window);
  auto seen = look();
  occupancy_.take(occupant, window);
  return seen;
}

const RejectionCounts& FitDiagnosis::census(JobIndex job) {
  const auto& shape = stage_.shape_of(job);
  const auto& decision = plan_.decisions[job];
  const auto [entry, is_new] = censuses_.try_emplace(
      {shape.id, decision.walltime, is<Reserved>(decision.verdict) ? std::optional{job} : std::nullopt});
  if (!is_new) return entry->second;
  return entry->second = without_own_reservation(job, [&] {
           RejectionCounts best;
           std::size_t regions = 0;
           const auto badness = [](const RejectionCounts& each) {
             return std::tuple{trouble_of(each), -each.room_now, -each.room_ever};
           };
           for (const auto& layout : shape.layouts) {
             if (!layout.decisive) continue;
             auto census = count_worst_part(job, layout);
             if (++regions == 1 || badness(census) < badness(best)) best = std::move(census);
           }
           best.regions = regions;
           best.licence = scarce_licence(shape, decision.walltime);
           return best;
         });
}

// Picks a chunk that can never fit, or else one that does not fit now, or else the first.
RejectionCounts FitDiagnosis::count_worst_part(JobIndex job, const Layout& layout) {
  auto worst = count(job, layout, 0);
  for (std::size_t place = 1; place < layout.parts.size() && trouble_of(worst) < 2; ++place) {
    if (auto census = count(job, layout, place); trouble_of(census) > trouble_of(worst)) worst = std::move(census);
  }
  return worst;
}

std::optional<RejectionCounts::Licence> FitDiagnosis::scarce_licence(const Shape& shape, Seconds duration) const {
  Amounts free(shape.licences.size());
  occupancy_.licences().least_free(0, {plan_.now, plan_.now + duration}, free);
  auto licence = config_.nodes.licences.begin();
  for (std::size_t place = 0; place < free.size(); ++place, ++licence) {
    const Amount left = std::max<Amount>(free[place], 0);
    if (shape.licences[place] > left) return RejectionCounts::Licence{licence->first, shape.licences[place], left};
  }
  return std::nullopt;
}

Amount FitDiagnosis::idle_reserved_procs() {
  const Access stranger;
  const Window now{plan_.now, plan_.now + Seconds{1}};
  NodeSet whole;
  for (std::size_t place = 0; place < machine_.reservations().size(); ++place) {
    if (const auto& each = machine_.reservations()[place]; each.is_whole() && each.window.meets(now))
      whole.insert(machine_.reserved(place));
  }
  Amount procs = 0;
  occupancy_.timeline().open().for_each(NodeSet::unmasked, [&](Position node) {
    const bool partly = occupancy_.free_for({&stranger}, node, now, free_).obstacle == RejectReason::partly_reserved;
    if (partly || whole.contains(node))
      procs += occupancy_.timeline().procs_free_now(node) - (whole.contains(node) ? 0 : free_.front());
  });
  return procs;
}

Seconds FitDiagnosis::longest_to_start_now(JobIndex job) {
  const auto& shape = stage_.shape_of(job);
  const auto [entry, is_new] = longest_.try_emplace(shape.id);
  auto& longest = entry->second;
  if (!is_new || !stage_.finder.fits_now(shape, Seconds{1})) return longest;
  for (auto too_long = forever; too_long - longest > Seconds{1};) {
    const auto middle = longest + ((too_long - longest) / 2);
    (stage_.finder.fits_now(shape, middle) ? longest : too_long) = middle;
  }
  return longest;
}

std::optional<JobIndex> FitDiagnosis::awaited(const Reserved& reserved) const {
  NodeSet wanted;
  machine_.add_nodes_of(reserved.allocation, wanted);
  const auto is_wanted = [&](const NodeAllocation& share) {
    const auto node = machine_.find(share.node);
    return node && wanted.contains(*node);
  };
  for (const auto& release : std::ranges::equal_range(releases_, reserved.start, {}, &Release::at)) {
    if (std::ranges::any_of(*release.allocation, is_wanted)) return release.job;
  }
  return std::nullopt;
}

std::vector<NodeReport> FitDiagnosis::nodes(JobIndex job) {
  const auto* const layout = census(job).layout;
  if (layout == nullptr) return {};
  const auto& part = layout->parts[census(job).part];
  const auto host = part.selection->filter->host;
  const auto bars = stage_.shapes.sieve().bars(*part.selection->filter);
  return without_own_reservation(job, [&] {
    std::vector<NodeReport> reports;
    for (NodeIndex index = 0; index < machine_.nodes().size(); ++index) {
      const auto node = machine_.position_of(index);
      if (host && node != *host) continue;
      const auto bar = std::ranges::find_if(bars, [&](const Bar& each) { return each.nodes->contains(node); });
      reports.push_back(bar != bars.end() ? NodeReport{index, bar->finding}
                                          : examine(part, node, layout->duration(stage_.asked_walltime(job))));
    }
    return reports;
  });
}

const FitDiagnosis::NodeCount& FitDiagnosis::tally(const Selection& selection) {
  const auto [entry, is_new] = tallies_.try_emplace(&selection);
  auto& cohorts = entry->second.cohorts;
  if (!is_new) return entry->second;
  entry->second.barred = count_barred(*selection.filter);
  std::vector<std::size_t> places(cohort_count_);  // indexes into `cohorts`, plus one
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

std::vector<RejectionCounts::Row> FitDiagnosis::count_barred(const NodeFilter& filter) {
  std::vector<RejectionCounts::Row> rows;
  auto left = stage_.shapes.sieve().candidates(filter);
  std::ptrdiff_t reservations = 0;
  for (auto [finding, nodes] : stage_.shapes.sieve().bars(filter)) {
    const auto count = static_cast<Amount>(nodes->count_among(left));
    if (count == 0) continue;
    left.erase(*nodes);
    if (finding.obstacle == RejectReason::standing_reservation && ++reservations > rules_named)
      finding = {finding.obstacle};
    if (rows.empty() || rows.back().finding != finding) rows.push_back({.finding = finding});
    rows.back().nodes += count;
    if (filter.host) rows.back().few.add(machine_.index_of(*filter.host));
  }
  return rows;
}

RejectionCounts FitDiagnosis::count(JobIndex job, const Layout& layout, std::size_t place) {
  const auto& part = layout.parts[place];
  const auto duration = layout.duration(stage_.asked_walltime(job));
  const auto& [barred, cohorts] = tally(*part.selection);
  RejectionCounts census{.layout = &layout,
                         .part = place,
                         .named_host = part.selection->filter->host.has_value(),
                         .one_per_node = part.most_per_node == 1 && part.count > 1 && part.group->max_per_node == 0,
                         .rows = barred};
  for (const auto& [node, nodes, few] : cohorts) {
    auto [index, finding, tasks] = examine(part, node, duration);
    const auto alike = [&, obstacle = finding.obstacle](const RejectionCounts::Row& row) {
      return row.finding.obstacle == obstacle;
    };
    const bool known = std::ranges::count(census.rows, finding, &RejectionCounts::Row::finding) > 0;
    if (finding.origin != nullptr && !known && std::ranges::count_if(census.rows, alike) >= rules_named)
      finding = {finding.obstacle};
    census.room_now += nodes * tasks;
    if (census.room_ever < part.count && machine_.in_service().contains(node)) {
      census.room_ever += nodes * examine_idle(part, node).tasks;
    }
    auto row = std::ranges::find(census.rows, finding, &RejectionCounts::Row::finding);
    if (row == census.rows.end()) row = census.rows.insert(row, {.finding = finding});
    row->nodes += nodes;
    for (const auto each : few) row->few.add(each);
    if (finding.obstacle != RejectReason::too_small) continue;
    row->largest = std::max(row->largest, machine_.node(node).configured[finding.subject]);
  }
  std::ranges::stable_sort(census.rows, {}, [](const RejectionCounts::Row& row) { return row.finding.obstacle; });
  return census;
}

NodeReport FitDiagnosis::examine_idle(const Chunk& part, Position node) {
  const auto& requester = part.selection->filter->requester;
  std::ranges::copy(machine_.capacity(node), free_.begin());
  const auto fence = occupancy_.restrictions().narrow_for_good(requester, node, free_);
  return {machine_.index_of(node), fence, part.tasks_within(free_, occupancy_.restrictions().whole(requester, node))};
}

// For a node that passes the chunk's filter.
NodeReport FitDiagnosis::examine(const Chunk& part, Position node, Seconds walltime) {
  const auto index = machine_.index_of(node);
  const auto& data = machine_.node(node);
  const auto procs = machine_.procs(node);
  if (part.tasks_within(machine_.capacity(node), procs) == 0) {
    const auto lack = scarce(part, machine_.capacity(node));
    const bool unknown = !data.in_service() && resource::is_size(lack) && data.configured[lack] == 0;
    if (!unknown) return {index, {RejectReason::too_small, lack}};
  }
  if (!data.in_service()) return {index, {data.state == NodeState::down ? RejectReason::down : RejectReason::offline}};
  if (const auto idle = examine_idle(part, node); idle.tasks == 0) return idle;
  if (is_avoided(data)) return {index, {RejectReason::avoided}};
  if (data.state == NodeState::overloaded) return {index, {RejectReason::overloaded}};
  const Window window{plan_.now, plan_.now + walltime};
  const auto& requester = part.selection->filter->requester;
  const auto fence = occupancy_.free_for(requester, node, window, free_);
  if (const auto tasks = part.tasks_within(free_, occupancy_.restrictions().whole(requester, node)); tasks > 0)
    return {index, {}, tasks};
  if (fence.obstacle == RejectReason::reserved || fence.obstacle == RejectReason::outside_period) return {index, fence};
  occupancy_.timeline().least_free(node, {plan_.now, plan_.now + Seconds{1}}, free_);
  if (part.tasks_within(free_, procs) == 0) return {index, why_busy(part, node)};
  occupancy_.timeline().least_free(node, window, free_);
  return {index, part.tasks_within(free_, procs) == 0 ? NodeRejection{RejectReason::promised} : fence};
}

bool FitDiagnosis::is_avoided(const Node& node) const {
  const auto trouble = plan_.troubled_nodes.find(node.name);
  return trouble != plan_.troubled_nodes.end() && plan_.now < trouble->second.avoided_until;
}

// `free_` must hold what the node has free now.
NodeRejection FitDiagnosis::why_busy(const Chunk& part, Position node) const {
  if (monopolised_.contains(node)) return {RejectReason::monopolised};
  const auto lack = scarce(part, free_);
  if (const auto strain = occupancy_.strained().find(node); strain != occupancy_.strained().end()) {
    if (strain->second.subject == (lack.empty() ? resource::procs : lack)) return strain->second;
  }
  const bool unlisted = machine_.node(node).unaccounted_procs > 0;
  if (unlisted && (lack.empty() || lack == resource::procs)) return {RejectReason::unlisted_work};
  if ((*machine_.node(node).unaccounted)[lack] > 0) return {RejectReason::unlisted_work, lack};
  return {lack.empty() ? RejectReason::shared : RejectReason::busy, lack};
}

// The first resource of which one task needs more than is available. Empty if there is enough of everything.
Name FitDiagnosis::scarce(const Chunk& part, std::span<const Amount> available) const {
  for (std::size_t place = 0; place < part.need.size(); ++place) {
    if (part.need[place] > 0 && available[place] < part.need[place]) return machine_.resources()[place];
  }
  return {};
}

}  // namespace lanai
