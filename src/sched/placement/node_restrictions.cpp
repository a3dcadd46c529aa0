#include "sched/placement/node_restrictions.hpp"

#include <algorithm>
#include <functional>

namespace lanai {
namespace {

// NodeSelector applies the other reservations, which hold whole nodes permanently and have no time limit on jobs.
bool needs_a_fence(const Reservation& reservation) {
  return !reservation.is_permanent() || !reservation.is_whole() ||
         std::ranges::count(reservation.rules.access, AccessEntry::Test::overlap, &AccessEntry::test) > 0;
}

bool admits(const Access& access, std::size_t place, Seconds overlap) {
  const auto* granted = access.to(place);
  return granted != nullptr && overlap <= granted->most_overlap;
}

bool counts_against(const NodeLimit& limit, const Access& use, const Access& requester) {
  if (limit.of == NodeLimit::Of::each_user) return use.user == requester.user;
  if (limit.of == NodeLimit::Of::each_group) return use.group == requester.group;
  return limit.of == NodeLimit::Of::all || (limit.of == NodeLimit::Of::one_class && use.queue_name == limit.queue);
}

}  // namespace

NodeRestrictions::NodeRestrictions(const NodeTable& machine, const Config& config, const Timeline& timeline)
    : machine_{machine}, config_{config}, timeline_{timeline}, free_(machine.resources().size()) {
  const bool single_user = config.nodes.access.value == NodeAccess::single_user;
  const bool counts_jobs = config.nodes.has_term(NodeTerm::jobs);
  if (!single_user && !counts_jobs && std::ranges::none_of(machine.reservations(), needs_a_fence) &&
      !machine.inventory().has_node_limits()) {
    return;
  }
  plots_.resize(machine.nodes().size());
  for (Position node = 0; node < plots_.size(); ++node) {
    const bool limited = single_user || !machine.policy(node).limits.empty();
    fenced_.set(node, limited);
    watched_.set(node, limited || counts_jobs);
    if (limited) plots_[node].ends = end_of_time;
  }
  for (std::size_t place = 0; place < machine.reservations().size(); ++place) stake_out(place);
}

void NodeRestrictions::stake_out(std::size_t place) {
  const auto& reservation = machine_.reservations()[place];
  const Name id{reservation.id};
  const bool restrictions = needs_a_fence(reservation);
  for (const auto& [name, tasks] : reservation.nodes) {
    const auto node = machine_.find(name);
    if (!node) continue;
    auto& plot = plots_[*node];
    auto& stake = plot.stakes.emplace_back(ReservedSlice{place, reservation.window, {}, id});
    if (!restrictions) continue;
    fenced_.insert(*node);
    plot.ends = std::max(plot.ends, reservation.window.end);
    if (reservation.is_whole()) continue;
    watched_.insert(*node);
    for (const auto each : machine_.amounts_of(reservation.rules.task))
      stake.amounts.push_back(each > unlimited / 4 / tasks ? unlimited / 4 : each * tasks);
  }
}

std::vector<Amount> NodeRestrictions::reservations_on(Position node) const {
  std::vector<Amount> places;
  for (const auto& stake : plots_[node].stakes) places.push_back(static_cast<Amount>(stake.place));
  return places;
}

void NodeRestrictions::restart() {
  for (const auto node : touched_) plots_[node].on_top.clear();
  touched_.clear();
}

void NodeRestrictions::vacate(Position node, const NodeUse& use) {
  auto& uses = plots_[node].lasting;
  uses.erase(std::ranges::find(uses, use));
}

void NodeRestrictions::take(Position node, NodeUse use) {
  auto& uses = plots_[node].on_top;
  if (uses.empty()) touched_.push_back(node);
  const auto opposite = std::ranges::find_if(uses, [&](const NodeUse& other) {
    return other.window == use.window && other.access == use.access && other.jobs == -use.jobs &&
           std::ranges::equal(other.amounts, use.amounts, {}, std::negate{});
  });
  opposite != uses.end() ? void(uses.erase(opposite)) : uses.push_back(std::move(use));
}

void NodeRestrictions::for_each_use(Position node, const auto& visit) const {
  std::ranges::for_each(plots_[node].lasting, visit);
  std::ranges::for_each(plots_[node].on_top, visit);
}

void NodeRestrictions::for_each_boundary(Position node, const auto& visit) const {
  const auto visit_both = [&](const auto& each) {
    visit(each.window.start);
    visit(each.window.end);
  };
  std::ranges::for_each(plots_[node].stakes, visit_both);
  for_each_use(node, visit_both);
}

Amount NodeRestrictions::jobs_on(Position node, Instant at) const {
  Amount jobs = 0;
  if (watched_.contains(node))
    for_each_use(node, [&](const NodeUse& each) { jobs += each.window.contains(at) ? each.jobs : 0; });
  return jobs;
}

NodeRejection NodeRestrictions::reserved(const ReservedSlice& stake) const {
  return {stake.amounts.empty() ? RejectReason::reserved : RejectReason::partly_reserved, stake.id,
          &machine_.reservations()[stake.place].rules.origin};
}

NodeRejection NodeRestrictions::narrow(const Requester& requester, Position node, Window window,
                                       std::span<Amount> free) const {
  for (const auto& stake : plots_[node].stakes) {
    if (!stake.amounts.empty() || !stake.window.meets(window) ||
        admits(*requester.access, stake.place, stake.window.overlap(window)))
      continue;
    free.front() = 0;
    return reserved(stake);
  }
  NodeRejection cause;
  if (!watched_.contains(node) && !requester.confined_to) return cause;
  for (AvailabilityQuery spot{requester, node, window, window.start}; spot.at < window.end;) {
    auto next = window.end;
    for_each_boundary(node, [&](Instant each) { next = each > spot.at ? std::min(next, each) : next; });
    timeline_.least_free(node, {spot.at, next}, free_);
    const auto found = lower_all(spot);
    if (found.obstacle == RejectReason::outside_period || !std::ranges::equal(free_, free, std::greater_equal{}))
      cause = found;
    std::ranges::transform(free, free_, free.begin(), std::ranges::min);
    if (found.obstacle == RejectReason::outside_period) break;
    spot.at = next;
  }
  return cause;
}

NodeRejection NodeRestrictions::narrow_for_good(const Requester& requester, Position node,
                                                std::span<Amount> free) const {
  if (!watched_.contains(node)) return {};
  std::ranges::copy(free, free_.begin());
  const auto found = lower_all({requester, node, {timeline_.now(), timeline_.now()}, timeline_.now(), true});
  std::ranges::copy(free_, free.begin());
  return found;
}

// Applies every restriction to `free_`, and returns the last one that lowered it.
NodeRejection NodeRestrictions::lower_all(const AvailabilityQuery& spot) const {
  NodeRejection found;
  lower_for_reservations(spot, found);
  if (spot.requester.alone && free_.front() < machine_.procs(spot.node)) free_.front() = 0;
  for (const auto& limit : machine_.policy(spot.node).limits) lower_for_limit(limit, spot, found);
  if (config_.nodes.access.value == NodeAccess::single_user && !spot.idle) lower_for_other_users(spot, found);
  if (spot.requester.confined_to) lower_to_reservations(spot, found);
  return found;
}

void NodeRestrictions::lower(std::size_t resource, Amount to, NodeRejection cause, NodeRejection& found) const {
  if (to >= free_[resource]) return;
  free_[resource] = to;
  found = cause;
}

bool NodeRestrictions::lets_in(const ReservedSlice& stake, const AvailabilityQuery& spot) {
  return admits(*spot.requester.access, stake.place, stake.window.overlap(spot.window));
}

// The total unused amount of a resource in the slices for which `counted` is true. A job that a reservation admits
// draws on that reservation before the unreserved part of the node, starting with the slices for which `spent_first` is
// true. No job is charged to the slices for more than it holds.
Amount NodeRestrictions::unused(const AvailabilityQuery& spot, std::size_t resource, const auto& spent_first,
                                const auto& counted) const {
  const auto& stakes = plots_[spot.node].stakes;
  left_.clear();
  for (const auto& stake : stakes) left_.push_back(stake.amounts.empty() ? 0 : stake.amounts[resource]);
  for_each_use(spot.node, [&](const NodeUse& each) {
    if (spot.idle || !each.window.contains(spot.at)) return;
    const Window ahead{std::max(each.window.start, timeline_.now()), each.window.end};
    Amount owed = each.amounts[resource];
    for (const bool first : {true, false}) {
      for (std::size_t place = 0; place < stakes.size(); ++place) {
        const auto& stake = stakes[place];
        if (spent_first(stake) != first || !stake.window.contains(spot.at) ||
            !admits(*each.access, stake.place, stake.window.overlap(ahead)))
          continue;
        const Amount spent = std::min(owed, left_[place]);
        left_[place] -= spent;
        owed -= spent;
      }
    }
  });
  Amount sum = 0;
  for (std::size_t place = 0; place < stakes.size(); ++place)
    sum = std::min(sum + (counted(stakes[place]) ? left_[place] : 0), unlimited / 4);
  return sum;
}

void NodeRestrictions::lower_for_reservations(const AvailabilityQuery& spot, NodeRejection& found) const {
  const auto is_closed = [&](const ReservedSlice& stake) {
    return !stake.amounts.empty() && stake.window.contains(spot.at) && !lets_in(stake, spot) &&
           (!spot.idle || machine_.reservations()[stake.place].is_permanent());
  };
  const auto& stakes = plots_[spot.node].stakes;
  const auto first = std::ranges::find_if(stakes, is_closed);
  for (std::size_t resource = 0; first != stakes.end() && resource < free_.size(); ++resource) {
    const Amount kept = unused(spot, resource, is_closed, is_closed);
    lower(resource, std::max(free_[resource] - kept, std::min<Amount>(free_[resource], 0)), reserved(*first), found);
  }
}

// A job that is confined to reservations gets only what they have unused, of each resource that they specify.
void NodeRestrictions::lower_to_reservations(const AvailabilityQuery& spot, NodeRejection& found) const {
  const auto is_open = [&](const ReservedSlice& stake) {
    return (spot.idle || stake.window.contains(spot.at)) &&
           spot.requester.may_be_confined_to(machine_.reservations()[stake.place]) && lets_in(stake, spot);
  };
  const auto& stakes = plots_[spot.node].stakes;
  if (std::ranges::none_of(stakes, is_open)) {
    free_.front() = 0;
    found = {RejectReason::outside_period};
    return;
  }
  for (std::size_t resource = 0; resource < free_.size(); ++resource) {
    const auto sets_no_bound = [&](const ReservedSlice& stake) {
      return is_open(stake) && (stake.amounts.empty() || stake.amounts[resource] == 0);
    };
    if (std::ranges::none_of(stakes, sets_no_bound))
      lower(resource, unused(spot, resource, std::not_fn(is_open), is_open), {RejectReason::reservation_full}, found);
  }
}

void NodeRestrictions::lower_for_limit(const NodeLimit& limit, const AvailabilityQuery& spot,
                                       NodeRejection& found) const {
  const NodeRejection cause{RejectReason::node_limit, {}, &limit.most.origin};
  const auto& access = *spot.requester.access;
  if (limit.of == NodeLimit::Of::one_job) {
    const double whole = limit.in_percent ? 100 : static_cast<double>(machine_.procs(spot.node));
    for (std::size_t resource = 0; resource < free_.size() && limit.most.value < whole; ++resource) {
      if (resource > 0 && !resource::is_size(machine_.resources()[resource])) continue;
      lower(resource,
            static_cast<Amount>(static_cast<double>(machine_.capacity(spot.node)[resource]) * limit.most.value / whole),
            cause, found);
    }
  } else if (counts_against(limit, access, access)) {
    auto left = static_cast<Amount>(std::min(limit.most.value, double{max_procs_per_job}));
    for_each_use(spot.node, [&](const NodeUse& each) {
      if (!spot.idle && each.window.contains(spot.at) && counts_against(limit, *each.access, access))
        left -= limit.in_jobs ? each.jobs : each.amounts.front();
    });
    if (!limit.in_jobs || left <= 0) lower(0, std::max<Amount>(left, 0), cause, found);
  }
}

void NodeRestrictions::lower_for_other_users(const AvailabilityQuery& spot, NodeRejection& found) const {
  Amount strangers = 0;
  for_each_use(spot.node, [&](const NodeUse& each) {
    if (each.window.contains(spot.at) && each.access->user != spot.requester.access->user) strangers += each.jobs;
  });
  if (strangers > 0) lower(0, 0, {RejectReason::other_user, {}, &config_.nodes.access.origin}, found);
}

std::optional<Instant> NodeRestrictions::next_change(const Requester& requester, Position node, Window window) const {
  auto next = Instant::max();
  const auto consider = [&](Instant start) { next = start > window.start ? std::min(next, start) : next; };
  const auto reaching_past = [&](Instant instant) { return instant - window.length() + Seconds{1}; };
  for_each_boundary(node, [&](Instant each) {
    consider(each);
    consider(reaching_past(each));
  });
  for (const auto& stake : plots_[node].stakes) {
    const auto* granted = requester.access->to(stake.place);
    if (granted == nullptr || granted->is_unconditional()) continue;
    consider(stake.window.end - granted->most_overlap);
    consider(reaching_past(stake.window.start + granted->most_overlap));
  }
  return next < timeline_.now() + forever ? std::optional{next} : std::nullopt;
}

}  // namespace lanai
