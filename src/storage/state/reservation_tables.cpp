#include "storage/state/reservation_tables.hpp"

#include "base/error.hpp"

namespace lanai {
namespace {

ReservationRecord& booking_at(ReservationRecords& reservation_records, std::int64_t number) {
  if (number < 0 || number >= std::ssize(reservation_records))
    throw Error{"the state database is damaged: reservation {} has parts but no record", number};
  return reservation_records[static_cast<std::size_t>(number)];
}

void load_parts(const sqlite::Database& database, ReservationRecords& reservation_records) {
  sqlite::Statement parts{
      database, "SELECT reservation, role, name, amount FROM reservation_parts ORDER BY reservation, role, position"};
  std::int64_t number = 0;
  std::string role;
  Name name;
  for (Amount amount = 0; parts.read(number, role, name, amount);) {
    auto& booking = booking_at(reservation_records, number);
    if (role == "node") booking.held.push_back({name, amount});
    if (role == "feature" && booking.rules) booking.rules->features.push_back(name);
    if (role == "task" && booking.rules) booking.rules->task.add(name, amount);
  }
  sqlite::Statement access{database,
                           "SELECT reservation, test, kind, name, most, rule, affinity FROM reservation_access ORDER "
                           "BY reservation, position"};
  for (AccessEntry entry; access.read(number, entry.test, entry.credential.kind, entry.credential.name, entry.most,
                                      entry.rule, entry.affinity);) {
    if (auto& rules = booking_at(reservation_records, number).rules) rules->access.push_back(entry);
  }
}

}  // namespace

ReservationRecords load_reservation_records(const sqlite::Database& database) {
  ReservationRecords reservation_records;
  sqlite::Statement rows{database, "SELECT * FROM reservations ORDER BY number"};
  std::int64_t number = 0;
  std::int64_t flags = 0;
  Name made;
  Name owner;
  ReservationRules rules;
  for (ReservationRecord booking;
       rows.read(number, booking.key, booking.window.start, booking.window.end, booking.used_by, booking.released,
                 rules.name, made, owner, flags, rules.partition, rules.tasks);) {
    rules.origin = made_by_setres(made);
    rules.owner = owner.empty() ? std::nullopt : std::optional{Credential{CredentialKind::user, owner}};
    rules.flags.bits = static_cast<std::uint32_t>(flags);
    booking.rules = rules.name.empty() ? std::nullopt : std::optional{rules};
    reservation_records.push_back(booking);
  }
  load_parts(database, reservation_records);
  return reservation_records;
}

void write_reservation_records(const sqlite::Database& database, const ReservationRecords& reservation_records) {
  database.execute("DELETE FROM reservations");
  sqlite::Statement rows{database, "INSERT INTO reservations VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)"};
  sqlite::Statement parts{database, "INSERT INTO reservation_parts VALUES (?, ?, ?, ?, ?)"};
  sqlite::Statement access{database, "INSERT INTO reservation_access VALUES (?, ?, ?, ?, ?, ?, ?, ?)"};
  std::int64_t number = 0;
  for (const auto& booking : reservation_records) {
    const auto rules = booking.rules.value_or(ReservationRules{});
    rows.run(number, booking.key, booking.window.start, booking.window.end, booking.used_by, booking.released,
             rules.name, rules.origin.setting, rules.owner.value_or(Credential{}).name, std::int64_t{rules.flags.bits},
             rules.partition, rules.tasks);
    std::int64_t position = 0;
    for (const auto& [node, tasks] : booking.held) parts.run(number, "node", position++, node, tasks);
    for (const auto feature : rules.features) parts.run(number, "feature", position++, feature, Amount{0});
    for (const auto& [name, amount] : rules.task) parts.run(number, "task", position++, name, amount);
    for (const auto& entry : rules.access) {
      access.run(number, position++, entry.test, entry.credential.kind, entry.credential.name, entry.most, entry.rule,
                 entry.affinity);
    }
    ++number;
  }
}

}  // namespace lanai
