// The server, its queues and its reservations.
#include "openpbs/complex.hpp"

#include "base/contains.hpp"
#include "base/size.hpp"
#include "base/text.hpp"
#include "task_layout.hpp"
#include "unreadable.hpp"

namespace lanai::openpbs {
namespace {

constexpr std::int64_t unconfirmed = 1;
constexpr std::int64_t being_altered = 11;
// The start that pbs_rsub -W qmove gives a reservation, for the scheduler to choose another.
constexpr Instant as_soon_as_possible = from_epoch(1'893'488'460);

bool is_foreign(const Record& record) {
  return !record.get("partition").empty() && record.get("partition") != "pbs-default";
}

std::vector<Record> own_vnodes(std::vector<Record> vnodes) {
  std::erase_if(vnodes, is_foreign);
  return vnodes;
}

// [o:PBS_ALL=10],[u:PBS_GENERIC=2]. Returns whether all of it is applied.
bool read_run_limit(const Attribute& attribute, Queue& queue) {
  const auto set = [&](Maybe<Amount>& limit, std::string_view number) {
    limit = {parse_integer(number).value_or(0),
             {Name{fmt::format("PBS queue {} {} = {}", queue.name.view(), attribute.name, attribute.value)}}};
    return true;
  };
  if (attribute.name == "max_running") return set(queue.max_jobs, attribute.value);
  if (attribute.name == "max_user_run") return set(queue.max_jobs_per_user, attribute.value);
  if (attribute.name != "max_run") return false;
  const auto entries = split(attribute.value, "[], ");
  return std::ranges::count_if(entries, [&](std::string_view entry) {
           const auto [whose, number] = cut(entry, "=");
           return (whose == "o:PBS_ALL" && set(queue.max_jobs, number)) ||
                  (whose == "u:PBS_GENERIC" && set(queue.max_jobs_per_user, number));
         }) == std::ssize(entries);
}

// The server leaves these to its scheduler.
bool is_scheduler_rule(const Attribute& attribute) {
  const std::string_view name = attribute.name;
  return name.starts_with("max_run") || name.starts_with("max_user_r") || name.starts_with("max_group_r") ||
         name == "node_group_key" || name == "job_sort_formula";
}

std::string not_applied(std::string_view owner, const Attribute& rule) {
  return fmt::format("{} {}{}{} = {} is not applied; write such a policy in maui.cfg", owner, rule.name,
                     rule.resource.empty() ? "" : ".", rule.resource, rule.value);
}

// A reservation is so many like tasks on each node: a processor, with its part of the rest.
void set_holdings(const Allocation& allocation, ManagersReservation& reservation) {
  for (const auto& share : allocation) {
    const Amount procs = std::max<Amount>(share.resources.procs(), 1);
    reservation.nodes.push_back({share.node, procs});
    for (const auto& [name, amount] : share.resources) reservation.task.raise_to(name, (amount + procs - 1) / procs);
  }
}

}  // namespace

Complex::Complex(Records records)
    : definitions_{records.resources.empty() ? Definitions::guessed(records.vnodes)
                                             : Definitions::declared(records.resources)},
      hosts_{own_vnodes(std::move(records.vnodes)), definitions_} {
  add_pool(records.server, "");
  for (const auto& attribute : records.server.attributes) {
    if (is_scheduler_rule(attribute)) reading_.warnings.push_back(not_applied("the server's", attribute));
  }
  if (const auto vnode = hosts_.first_unshared(); !vnode.empty())
    reading_.warnings.push_back(
        fmt::format("the sharing of vnodes such as {} is not applied; use NODEACCESSPOLICY", vnode.view()));
  for (const auto& record : records.reservations) add_reservation(record);
  for (const auto& record : records.queues) add_queue(record);
  for (const auto& record : records.jobs) add_job(record);
  std::unordered_map<std::string_view, std::vector<Record>> subjobs;
  for (const auto& record : records.jobs) {
    if (const auto [number, rest] = cut(record.name, "["); !rest.empty() && !rest.starts_with(']'))
      subjobs[number].push_back({record.name, {{"job_state", "", std::string{record.get("job_state")}}}});
  }
  for (const auto& record : records.jobs) {
    if (const auto array = arrays_.find(record.name); array != arrays_.end())
      add_subjobs(record, *array->second, subjobs[cut(record.name, "[").first]);
  }
  reading_.cluster =
      std::make_shared<const Snapshot>(std::make_shared<const NodeList>(hosts_.nodes(asked_)), std::move(queues_),
                                       std::move(jobs_), std::vector<NodeLoad>{}, std::vector{management_});
}

// A pool's name must differ from that of anything on a node.
Name Complex::pool_name(std::string_view resource, std::string_view value, std::string_view queue) const {
  const bool is_on_vnodes = definitions_.role(resource, "") == Definitions::Role::counted;
  const auto name = definitions_.amount(resource, value, Definitions::Rounding::up).name;
  if (queue.empty() && !is_on_vnodes) return name;
  return Name{fmt::format("{}@{}", name.view(), queue.empty() ? "server" : queue)};
}

void Complex::add_pool(const Record& record, std::string_view queue) {
  for (const auto& [attribute, name, value] : record.attributes) {
    if (attribute != "resources_available") continue;
    try {
      if (!definitions_.is_counted_server_wide(name)) throw Error{"it is not counted"};
      management_.add_to_pool(pool_name(name, value, queue),
                              definitions_.amount(name, value, Definitions::Rounding::down).amount);
    } catch (const Error&) {
      reading_.warnings.push_back(
          not_applied(queue.empty() ? "the server's" : fmt::format("queue {}'s", queue), {attribute, name, value}));
    }
  }
}

// The queue of a reservation is started when that begins, which the reservation itself sees to.
void Complex::add_queue(const Record& record) {
  if (is_foreign(record)) {
    foreign_queues_.insert(record.name);
    return;
  }
  const auto reservation = reservations_.find(Name{record.name});
  const bool is_reservations = reservation != reservations_.end();
  auto& queue = queues_.emplace_back(
      Queue{.name = Name{record.name},
            .started = torque::is_true(record.get("started")) || (is_reservations && !reservation->second.empty()),
            .priority = parse_integer(record.get("Priority")).value_or(0)});
  if (is_reservations) return;
  queue.hosts = hosts_.nodes_for(record.name);
  add_pool(record, record.name);
  for (const auto& attribute : record.attributes) {
    if (is_scheduler_rule(attribute) && !read_run_limit(attribute, queue))
      reading_.warnings.push_back(not_applied(fmt::format("queue {}'s", record.name), attribute));
  }
}

void Complex::add_reservation(const Record& record) {
  if (is_foreign(record)) return;
  const Name queue{record.get("queue")};
  const Window window{parse_epoch(record.get("reserve_start")).value_or(Instant{}),
                      parse_epoch(record.get("reserve_end")).value_or(Instant{})};
  const auto state = parse_integer(record.get("reserve_state"));
  reservations_[queue] = {};
  Job wanted{.id = record.name,
             .credentials = {.user = Name{record.get("euser")}, .group = Name{record.get("egroup")}},
             .walltime = std::max(window.length(), Seconds{1}),
             .earliest_start = window.start};
  if (state != unconfirmed && window.length() > Seconds{0}) {
    ManagersReservation made{std::string{short_job_id(record.name)}, window, queue};
    attempt(wanted, [&] {
      const auto allocation = hosts_.allocation_of(record.get("resv_nodes"));
      set_holdings(is_exclusive_place(want_of(record).place) ? hosts_.whole_nodes(allocation) : allocation, made);
    });
    management_.bookings.push_back(made.booking(management_.dialect));
    reservations_[queue] = Name{made.id};
  }
  if (state != unconfirmed && state != being_altered) return;
  const auto want = want_of(record);
  attempt_request(wanted, [&] {
    if (state == being_altered) throw Error{"Lanai does not alter a reservation; ask for a new one"};
    if (!record.get("reserve_rrule").empty()) throw Error{"Lanai confirms no standing reservation; use SRCFG"};
    if (window.start == as_soon_as_possible) throw Error{"Lanai confirms only a reservation that names its start"};
    wanted.request = request_of(want);
    if (auto common = hosts_.nodes_for(""); !common.empty()) wanted.request.wishes.edit().hosts = std::move(common);
  });
  remember(wanted, want);
  reading_.petitions.push_back({Petition::Kind::reserve, std::move(wanted)});
}

std::optional<std::string> Complex::exec_vnode(const std::string& id, const Allocation& allocation,
                                               Hosts::When when) const {
  const auto want = wants_.find(id);
  if (want == wants_.end() || allocation.empty()) return std::nullopt;
  const auto chunks = read_chunks(want->second->select, definitions_);
  std::vector<std::pair<const Chunks*, Name>> placed;
  if (allocation.size() == 1) {
    for (const auto& each : chunks)
      placed.insert(placed.end(), static_cast<std::size_t>(each.group.count), {&each, allocation.front().node});
    return hosts_.place(placed, when);
  }
  const auto layout = lay_out_tasks(request_of(*want->second), allocation, reading_.cluster->nodes());
  for (std::size_t group = 0; layout && group < layout->size(); ++group) {
    for (const auto place : (*layout)[group]) placed.emplace_back(&chunks[group], allocation[place].node);
  }
  return layout ? hosts_.place(placed, when) : std::nullopt;
}

}  // namespace lanai::openpbs
