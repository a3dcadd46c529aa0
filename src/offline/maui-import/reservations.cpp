#include "offline/maui-import/reservations.hpp"

#include <algorithm>
#include <array>
#include <unordered_map>
#include <unordered_set>

#include "base/error.hpp"
#include "base/text.hpp"
#include "config/reservation_syntax.hpp"
#include "offline/maui-import/hosts.hpp"

namespace lanai::migrate {
namespace {

constexpr unsigned standing_bit = 1;
// Maui sets this on whatever setres makes, so it says nothing of what was wanted.
constexpr unsigned preemptee_bit = 5;
constexpr std::array<std::pair<unsigned, ReservationFlag>, 5> flag_bits{{{2, ReservationFlag::single_use},
                                                                         {3, ReservationFlag::by_name},
                                                                         {7, ReservationFlag::space_flex},
                                                                         {9, ReservationFlag::dedicated},
                                                                         {12, ReservationFlag::owner_preempts}}};

// Given no end, Maui's setres takes this length, and cuts any end to the last time that Maui can count to.
constexpr Seconds endless_length{100'000'000};
constexpr Instant mauis_last_time = from_epoch(2'139'999'999);

ConfigLocation imported_origin() { return made_by_setres(Name{"under Maui"}); }

std::optional<Window> saved_window(const Entry& entry) {
  const auto start = parse_epoch(entry.text("starttime").value_or(""));
  const auto end = parse_epoch(entry.text("endtime").value_or(""));
  if (!start || !end || *start >= std::min(*end, end_of_time)) return std::nullopt;
  const bool is_endless = *end >= mauis_last_time || std::chrono::abs(*end - *start - endless_length) < Seconds{60};
  return Window{*start, is_endless ? end_of_time : *end};
}

Name name_in(std::string_view id) {
  const auto dot = id.rfind('.');
  const bool is_numbered = dot != std::string_view::npos && dot > 0 && parse_integer(id.substr(dot + 1));
  return Name{is_numbered ? id.substr(0, dot) : id};
}

std::optional<AccessEntry> access_kind(std::string_view word) {
  using enum CredentialKind;
  using Test = AccessEntry::Test;
  for (const auto& [known, kind] :
       {std::pair{"USER", user}, {"GROUP", group}, {"ACCT", account}, {"CLASS", queue}, {"QOS", qos}}) {
    if (word == known) return AccessEntry{.credential = {kind}};
  }
  if (word == "JFEATURE") return AccessEntry{.test = Test::preemptee};
  if (word == "DURATION") return AccessEntry{.test = Test::overlap};
  if (word == "PROC") return AccessEntry{.test = Test::procs};
  return std::nullopt;
}

// `item` is a comparison, a value and marks: %=alice+! or <=3600+. Returns whether Lanai has such a rule.
bool add_saved_access(std::string_view item, const std::optional<AccessEntry>& kind, std::vector<AccessEntry>& access) {
  if (!kind) return false;
  const bool is_bound = kind->test == AccessEntry::Test::overlap || kind->test == AccessEntry::Test::procs;
  const auto comparison = item.substr(0, item.find_first_not_of("%<>=!"));
  const bool is_known = is_bound ? comparison == "<=" || comparison == "<" : comparison == "%=" || comparison == "==";
  if (!is_known || item.ends_with('^')) return false;
  const auto count = access.size();
  try {
    add_access_entries(item.substr(comparison.size()), *kind, access);
  } catch (const Error&) {
    return false;
  }
  if (access.size() == count) return false;
  if (comparison == "<") --access.back().most;
  return true;
}

// RES=%=rack=;USER=%=alice+:%=bob+;DURATION<=3600+; where RES is only the reservation's own name.
void read_access(std::string_view list, std::vector<AccessEntry>& access, std::vector<std::string>& faults) {
  for (const auto clause : split(list, ";")) {
    const auto word = cut(clause, "=<>").first;
    if (word == "RES" || word == "[NONE]") continue;
    auto items = clause.substr(word.size());
    if (items.starts_with("=%") || items.starts_with("=!")) items.remove_prefix(1);
    for (const auto item : split(items, ":")) {
      if (!add_saved_access(item, access_kind(word), access))
        faults.push_back(fmt::format("is taken without the entry {} {} of its access list", word, item));
    }
    if (items.empty()) faults.push_back(fmt::format("is taken without the entry {} of its access list", word));
  }
}

void read_flags(std::int64_t bits, FlagSet<ReservationFlag>& flags, std::vector<std::string>& faults) {
  auto others = static_cast<std::uint64_t>(bits) & ~(std::uint64_t{1} << preemptee_bit);
  for (const auto& [bit, flag] : flag_bits) {
    if (has_bit(bits, bit)) flags.add(flag);
    others &= ~(std::uint64_t{1} << bit);
  }
  if (others != 0) faults.push_back(fmt::format("is taken without the flags {}, which Lanai does not have", others));
}

Resources read_task(std::string_view text, std::vector<std::string>& faults) {
  if (text.starts_with("PROCS=[ALL]") || text == "[NONE]") return {};
  try {
    return parse_task(text);
  } catch (const Error& error) {
    faults.push_back(fmt::format("takes whole nodes, as {}", error.what()));
    return {};
  }
}

ReservationRules read_rules(const Entry& entry, std::vector<std::string>& faults) {
  ReservationRules rules{.name = name_in(entry.id), .origin = imported_origin()};
  const auto access = entry.text("ACL");
  if (!access) faults.emplace_back("admits nobody, as its access list cannot be read");
  read_access(access.value_or(""), rules.access, faults);
  read_flags(entry.number("flags").value_or(0), rules.flags, faults);
  rules.task = read_task(entry.text("Resources").value_or(""), faults);
  if (const auto user = entry.text("AUser")) rules.owner = Credential{CredentialKind::user, Name{*user}};
  return rules;
}

std::string account_of(const ReservationRecord& booking, const Placing& placing, Instant now) {
  std::vector<std::string> names;
  names.reserve(booking.held.size());
  for (const auto& holding : booking.held) names.push_back(holding.node.str());
  const auto [start, end] = booking.window;
  return fmt::format("reservation {}: took it, from {} {}, on {}{}", booking.key, format_time_near(start, now),
                     end == end_of_time ? "with no end" : "to " + format_time_near(end, now), join(names, ","),
                     placing.doubt.empty() ? "" : "; " + placing.doubt);
}

// Lanai's own reservations stay, since Maui never knew of them. Those that came from Maui follow what it says now.
ReservationRecords surviving_reservation_records(const MauiState& legacy, const ReservationRecords& old,
                                                 std::vector<std::string>& report) {
  std::unordered_map<std::string_view, Window> saved;
  std::unordered_set<std::string> ids;
  for (const auto& each : legacy.reservations) saved.emplace(*ids.insert(each.id).first, each.window);
  for (const auto& booking : old) ids.insert(booking.key);
  ReservationRecords kept;
  for (auto booking : old) {
    const auto namesake = saved.find(booking.key);
    const bool was_imported = booking.rules && booking.rules->origin == imported_origin();
    if (booking.rules && namesake != saved.end()) {
      if (was_imported || namesake->second.end == booking.window.end) continue;
      for (int number = 0; !ids.insert(booking.key).second; ++number)
        booking.key = fmt::format("{}.{}", booking.rules->name.view(), number);
      report.push_back(
          fmt::format("reservation {}: Lanai's own one of this id is now {}", namesake->first, booking.key));
    } else if (was_imported && legacy.has_whole_checkpoint) {
      report.push_back(fmt::format("reservation {}: released it, as Maui no longer had it", booking.key));
      continue;
    }
    kept.push_back(std::move(booking));
  }
  return kept;
}

}  // namespace

bool read_reservation(const Entry& entry, Instant now, MauiState& legacy) {
  if (has_bit(entry.number("flags").value_or(0), standing_bit)) return false;
  const bool is_past = entry.number("endtime").value_or(unlimited) <= to_epoch(now);
  const auto say = [&](bool is_harmless, std::string_view what) {
    (is_harmless || is_past ? legacy.warnings : legacy.lost)
        .push_back(entry.remark(fmt::format("reservation {} {}", entry.id.substr(0, 64), what)));
  };
  const auto window = saved_window(entry);
  const auto hosts = entry.text("HostExp").value_or("");
  if (window && hosts.empty() && entry.number("NodeCount") == 0) {
    say(true, "has no nodes, and is left");
    return false;
  }
  if (!window || entry.id.empty() || !is_plain_ascii(entry.id) || !is_host_expression(hosts)) {
    say(false, window ? "has an id or a host expression that cannot be read" : "has no times that can be read");
    return false;
  }
  std::vector<std::string> faults;
  legacy.reservations.push_back({std::string{entry.id}, *window, read_rules(entry, faults), std::string{hosts},
                                 std::max<Amount>(entry.number("NodeCount").value_or(0), 0),
                                 std::max<Amount>(entry.number("MaxTasks").value_or(0), 0)});
  for (const auto& fault : faults) say(false, fault);
  if (const auto account = entry.text("AAccount"))
    say(true, fmt::format("will not be charged to the account {}", *account));
  return true;
}

void inherit_reservations(const MauiState& legacy, const Snapshot& cluster, const Config& config,
                          const SchedulerState& state, Instant now, MauiImport& inheritance) {
  auto& [changes, report] = inheritance;
  const Inventory inventory{cluster.shared_nodes(), config};
  auto reservation_records = surviving_reservation_records(legacy, state.reservation_records, report);
  for (const auto& saved : legacy.reservations) {
    if (saved.window.end <= now) {
      report.push_back(fmt::format("reservation {}: left it, as it has ended", saved.id));
    } else if (const auto placing = place_reservation(saved, inventory); placing.held.empty()) {
      report.push_back(fmt::format("reservation {}: left it, as no node matches {}", saved.id, saved.hosts));
    } else {
      reservation_records.push_back({saved.id, saved.window, saved.rules, placing.held});
      report.push_back(account_of(reservation_records.back(), placing, now));
    }
  }
  if (reservation_records != state.reservation_records) changes.reservation_records = std::move(reservation_records);
}

}  // namespace lanai::migrate
