#include "sched/reservations/reservation_manager.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/local_time.hpp"
#include "sched/policy/grants.hpp"
#include "sched/policy/reservation_acl.hpp"
#include "sched/reservations/periods.hpp"
#include "sched/reservations/reservation_placer.hpp"

namespace lanai {
namespace {

// A reservation whose nodes are being worked out, with its stored record.
struct Item {
  Reservation reservation;
  ReservationRecord booking;
  const std::vector<NodeIndex>* suitable = nullptr;  // candidate nodes; null unless it is a standing reservation
};

bool runs_inside(const Job& job, const Reservation& reservation, const Config& config) {
  const auto is_reserved = [&](const NodeAllocation& share) {
    return std::ranges::count(reservation.nodes, share.node, &Holding::node) > 0;
  };
  if (!job.started || *job.started < reservation.window.start || std::ranges::none_of(job.allocation, is_reserved))
    return false;
  const auto granted = grant(config, credentials_of(job));
  return admission(reservation,
                   {granted, job.procs(), flags_of(config, granted).has(Flag::preemptee), job.request.reservation})
      .has_value();
}

// A single-use reservation is released when the first job that ran inside it has ended.
void follow_single_use(Item& item, const Snapshot& cluster, const Config& config) {
  auto& booking = item.booking;
  if (!booking.used_by.empty()) {
    const auto job = cluster.find_job(booking.used_by);
    if (job && is_waiting(cluster.job(*job).state)) booking.used_by.clear();
    booking.released = !job || cluster.job(*job).state == JobState::finished;
    return;
  }
  const auto user = std::ranges::find_if(cluster.jobs(),
                                         [&](const auto& job) { return runs_inside(*job, item.reservation, config); });
  if (user != cluster.jobs().end()) booking.used_by = (*user)->id;
}

void add_periods(const StandingReservation& standing, const std::vector<NodeIndex>& suitable,
                 const ReservationRecords& reservation_records, Instant now, std::vector<Item>& items) {
  if (standing.rules.hosts.empty() && standing.rules.tasks == 0) return;
  for (const auto& [number, window] : periods_of(standing, now)) {
    ReservationRecord booking{standing.rules.name.str(), window};
    const auto stored = std::ranges::find_if(reservation_records, [&](const ReservationRecord& each) {
      return !each.rules && each.key == booking.key && each.window == booking.window;
    });
    items.push_back({{fmt::format("{}.{}.0", booking.key, number), true, window, standing.rules},
                     stored != reservation_records.end() ? *stored : booking,
                     &suitable});
  }
}

void add_booked(const ReservationRecords& reservation_records, Instant now, std::vector<Item>& items) {
  for (const auto& booking : reservation_records) {
    if (booking.rules && now < booking.window.end)
      items.push_back({{booking.key, false, booking.window, *booking.rules}, booking});
  }
}

// Reservations keep the nodes that they name or already hold. Those that ask for a number of tasks then choose the
// rest, in priority order. Returns whether every choice is final: complete, and clear of running jobs.
bool choose_nodes(std::vector<Item>& items, ReservationPlacer& reserver, const Inventory& inventory,
                  const Config& config) {
  std::vector<Item*> counted;
  for (auto& item : items) {
    auto& [reservation, booking, suitable] = item;
    if (booking.released) continue;
    const auto& rules = reservation.rules;
    if (rules.tasks > 0) counted.push_back(&item);
    if (rules.tasks == 0 && suitable != nullptr) booking.held.clear();
    reservation.nodes =
        rules.tasks == 0 && suitable != nullptr ? on_each_of(*suitable, rules, inventory) : booking.held;
    if (rules.tasks == 0 || !rules.flags.has(ReservationFlag::preemptee)) reserver.claim(reservation);
  }
  std::ranges::stable_sort(counted, std::greater{}, [](const Item* item) { return item->reservation.rules.priority; });
  bool settled = true;
  for (auto* item : counted) {
    auto& [reservation, booking, suitable] = *item;
    reserver.disclaim(reservation);
    auto choice = reserver.choose(
        reservation, suitable != nullptr ? *suitable : suitable_nodes(reservation.rules, inventory, config),
        booking.held);
    reservation.nodes = std::move(choice.nodes);
    booking.held = std::move(choice.clear);
    reserver.claim(reservation);
    settled = settled && booking.held == reservation.nodes && choice.missing == 0;
  }
  return settled;
}

}  // namespace

const ActiveReservations& ReservationManager::consult(const Snapshot& cluster, const SchedulerState& state,
                                                      Instant now) {
  ReservationRecords managers;
  for (const auto& each : cluster.managers()) std::ranges::copy(each.reservation_records, std::back_inserter(managers));
  if (settled_.contains(now) && state.reservation_records == agenda_.reservation_records && managers == managers_)
    return agenda_;
  managers_ = std::move(managers);
  std::vector<Item> items;
  const auto& standing = config_.standing_reservations;
  while (suitable_.size() < standing.size())
    suitable_.push_back(suitable_nodes(standing[suitable_.size()].rules, inventory_, config_));
  for (std::size_t place = 0; place < standing.size(); ++place)
    add_periods(standing[place], suitable_[place], state.reservation_records, now, items);
  add_booked(state.reservation_records, now, items);
  add_booked(managers_, now, items);
  ReservationPlacer reserver{cluster, config_, inventory_, now};
  bool settled = choose_nodes(items, reserver, inventory_, config_);

  const bool recurs = std::ranges::any_of(
      standing, [](const auto& each) { return each.period != StandingReservation::Period::infinity; });
  ActiveReservations agenda{.next_change = recurs ? when_clocks_show(day_of(now), std::chrono::days{1}) : end_of_time};
  Reservations reservations;
  for (auto& item : items) {
    auto& [reservation, booking, suitable] = item;
    if (reservation.rules.flags.has(ReservationFlag::single_use) && !booking.released) {
      follow_single_use(item, cluster, config_);
      settled = false;
    }
    const auto [start, end] = reservation.window;
    agenda.next_change = std::min(agenda.next_change, now < start ? start : end);
    const bool says_something = booking.released || !booking.held.empty() || !booking.used_by.empty();
    const bool is_stored = booking.rules ? !booking.released && !reservation.is_managers() : says_something;
    if (!booking.released) reservations.push_back(std::move(reservation));
    if (is_stored) agenda.reservation_records.push_back(std::move(booking));
  }
  const bool same = agenda_.reservations && *agenda_.reservations == reservations;
  agenda.reservations = same ? agenda_.reservations : std::make_shared<const Reservations>(std::move(reservations));
  settled_ = {now, settled ? agenda.next_change : now};
  return agenda_ = std::move(agenda);
}

}  // namespace lanai
