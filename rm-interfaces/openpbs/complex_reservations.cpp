// The part of Complex that reads the server's reservations, which users make with pbs_rsub.
#include <fmt/format.h>

#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"
#include "common/index_ranges.hpp"
#include "common/unreadable.hpp"
#include "openpbs/complex.hpp"

namespace lanai::openpbs {
namespace {

// Values of reserve_state. From `about_to_run` to `deleting_jobs`, the server counts the reservation's resources in
// resources_assigned.
constexpr std::int64_t unconfirmed = 1;
constexpr std::int64_t about_to_run = 4;
constexpr std::int64_t deleting_jobs = 9;
constexpr std::int64_t being_altered = 11;
// The placeholder start time that pbs_rsub -W qmove sets, which asks the scheduler to choose the real start.
constexpr Instant as_soon_as_possible = from_epoch(1'893'488'460);
// Each occurrence of a standing reservation slows every pass. Occurrences beyond this many are merged into one
// reservation for each set of vnodes, which lasts until the last occurrence ends.
constexpr std::size_t max_occurrences = 400;

// The model holds a reservation as a count of identical tasks on each node. Here a task is one processor, with a
// proportional share of the other resources.
void set_holdings(const Allocation& allocation, RmReservation& reservation) {
  for (const auto& share : allocation) {
    const Amount procs = std::max<Amount>(share.resources.procs(), 1);
    reservation.nodes.push_back({share.node, procs});
    for (const auto& [name, amount] : share.resources) reservation.task.raise_to(name, (amount + procs - 1) / procs);
  }
}

// Parses reserve_execvnodes into the vnodes of each occurrence. For example, 3#(n1:ncpus=2){0,2}(n2:ncpus=2){1}
// describes the last 3 occurrences, of which the first and third are on n1.
std::vector<std::string_view> vnodes_of_occurrences(std::string_view text) {
  std::vector<std::string_view> all;
  for (const auto entry : split(cut(text, "#").second, "}")) {
    const auto [vnodes, indexes] = cut(entry, "{");
    for (const auto index : read_indexes(indexes)) {
      const auto place = static_cast<std::size_t>(index);
      if (place > max_procs_per_job / 100) throw Error{"it has too many occurrences"};
      all.resize(std::max(all.size(), place + 1));
      all[place] = vnodes;
    }
  }
  return all;
}

}  // namespace

void Complex::add_reservation(const Record& record, std::span<const Instant> later_starts) {
  if (is_foreign(record)) return;
  const Name queue{record.get("queue")};
  const Window window{parse_epoch(record.get("reserve_start")).value_or(Instant{}),
                      parse_epoch(record.get("reserve_end")).value_or(Instant{})};
  const auto state = parse_integer(record.get("reserve_state"));
  reservations_[queue] = {};
  if (state == unconfirmed || state == being_altered) add_rm_request(record, window, state == being_altered);
  if (state == unconfirmed || window.length() <= Seconds{0}) return;

  const RmReservation next{.id = std::string{short_job_id(record.name)},
                           .window = window,
                           .queue = queue,
                           .owner = Name{record.get("euser")}};
  reservations_[queue] = Name{next.id};
  try {
    add_occurrence(record, next, record.get("resv_nodes"));
    add_later_occurrences(record, next, later_starts);
    if (state < about_to_run || state > deleting_jobs) return;
    hosts_.account_for_assigned(record.get("resv_nodes"), true, true);
    pools_in_use_.add(pool_needs(record, ""));
  } catch (const Error& error) {
    review_.add({UnappliedRule::Kind::restriction,
                 Name{"reservation." + next.id},
                 {Name{fmt::format("reservation {} cannot be honoured, as {}", next.id, error.what())}}});
  }
}

void Complex::add_occurrence(const Record& record, RmReservation reservation, std::string_view vnodes) {
  const auto allocation = hosts_.allocation_of(vnodes);
  set_holdings(is_exclusive_place(record.get("Resource_List", "place")) ? hosts_.whole_nodes(allocation) : allocation,
               reservation);
  manager_info_.reservation_records.push_back(reservation.to_record(manager_info_.dialect));
  for (const auto& [pool, amount] : pool_needs(record, ""))
    manager_info_.pool_uses.push_back({pool, amount, reservation.window});
}

// Later occurrences of the standing reservation S5 are named S5.2, S5.3 and so on, following the server's
// reserve_index.
void Complex::add_later_occurrences(const Record& record, const RmReservation& next, std::span<const Instant> starts) {
  const auto index = parse_integer(record.get("reserve_index")).value_or(1);
  if (!record.get("reserve_rrule").empty() && index + std::ssize(starts) < parse_integer(record.get("reserve_count")))
    throw Error{"the times of its occurrences cannot be worked out from {}", record.get("reserve_rrule")};
  const auto listed = vnodes_of_occurrences(record.get("reserve_execvnodes"));
  const auto vnodes_of = [&](std::size_t place) {
    const auto from_the_end = starts.size() - place;
    const auto vnodes = from_the_end <= listed.size() ? listed[listed.size() - from_the_end] : "";
    return vnodes.empty() ? record.get("resv_nodes") : vnodes;
  };
  const auto occurrence = [&](std::size_t first, Instant last_start) {
    auto later = next;
    later.id = fmt::format("{}.{}", next.id, index + 1 + static_cast<std::int64_t>(first));
    later.window = {starts[first], last_start + next.window.length()};
    return later;
  };
  std::set<std::string_view> merged_vnode_sets;
  for (std::size_t place = 0; place < starts.size(); ++place) {
    if (place < max_occurrences) {
      add_occurrence(record, occurrence(place, starts[place]), vnodes_of(place));
    } else if (merged_vnode_sets.insert(vnodes_of(place)).second) {
      add_occurrence(record, occurrence(place, starts.back()), vnodes_of(place));
    }
  }
}

void Complex::add_rm_request(const Record& record, Window window, bool is_altered) {
  Job wanted{.id = record.name,
             .credentials = {.user = Name{record.get("euser")}, .group = Name{record.get("egroup")}},
             .walltime = std::max(window.length(), Seconds{1}),
             .earliest_start = window.start};
  const auto spec = spec_of(record);
  try_read_request(wanted, [&] {
    if (is_altered) throw Error{"Lanai does not alter a reservation; ask for a new one"};
    if (!record.get("reserve_rrule").empty()) throw Error{"Lanai confirms no standing reservation; use SRCFG"};
    if (window.start == as_soon_as_possible) throw Error{"Lanai confirms only a reservation that names its start"};
    wanted.request = request_of(spec, {});
    read_job_wide_resources(record, wanted);
    if (auto nodes = hosts_.nodes_for_reservations(); !nodes.empty())
      wanted.request.constraints.edit().hosts = std::move(nodes);
  });
  remember_request(wanted, spec);
  poll_result_.rm_requests.push_back({RmRequest::Kind::reserve, std::move(wanted)});
}

}  // namespace lanai::openpbs
