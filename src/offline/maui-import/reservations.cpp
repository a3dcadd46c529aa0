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
// Maui sets this flag on every reservation that setres makes, so it is ignored.
constexpr unsigned preemptee_bit = 5;
constexpr std::array<std::pair<unsigned, ReservationFlag>, 5> flag_bits{{{2, ReservationFlag::single_use},
                                                                         {3, ReservationFlag::by_name},
                                                                         {7, ReservationFlag::space_flex},
                                                                         {9, ReservationFlag::dedicated},
                                                                         {12, ReservationFlag::owner_preempts}}};

// Maui's setres gives this length to a reservation with no end, and caps every end at the latest time that Maui can
// represent.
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

// The reservation's name: "rack" for the id "rack.0".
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

// `item` is a comparison, a value and suffixes, such as %=alice+! or <=3600+. Returns false if Lanai has no such access
// rule.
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

// Parses an access list such as RES=%=rack=;USER=%=alice+:%=bob+;DURATION<=3600+; and skips RES, which only repeats the
// reservation's name.
void read_access(std::string_view list, std::vector<AccessEntry>& access, std::vector<std::string>& problems) {
  for (const auto clause : split(list, ";")) {
    const auto word = cut(clause, "=<>").first;
    if (word == "RES" || word == "[NONE]") continue;
    auto items = clause.substr(word.size());
    if (items.starts_with("=%") || items.starts_with("=!")) items.remove_prefix(1);
    for (const auto item : split(items, ":")) {
      if (!add_saved_access(item, access_kind(word), access))
        problems.push_back(fmt::format("is taken without the entry {} {} of its access list", word, item));
    }
    if (items.empty()) problems.push_back(fmt::format("is taken without the entry {} of its access list", word));
  }
}

void read_flags(std::int64_t bits, FlagSet<ReservationFlag>& flags, std::vector<std::string>& problems) {
  auto others = static_cast<std::uint64_t>(bits) & ~(std::uint64_t{1} << preemptee_bit);
  for (const auto& [bit, flag] : flag_bits) {
    if (has_bit(bits, bit)) flags.add(flag);
    others &= ~(std::uint64_t{1} << bit);
  }
  if (others != 0) problems.push_back(fmt::format("is taken without the flags {}, which Lanai does not have", others));
}

Resources read_task(std::string_view text, std::vector<std::string>& problems) {
  if (text.starts_with("PROCS=[ALL]") || text == "[NONE]") return {};
  try {
    return parse_task(text);
  } catch (const Error& error) {
    problems.push_back(fmt::format("takes whole nodes, as {}", error.what()));
    return {};
  }
}

ReservationRules read_rules(const Entry& entry, std::vector<std::string>& problems) {
  ReservationRules rules{.name = name_in(entry.id), .origin = imported_origin()};
  const auto access = entry.text("ACL");
  if (!access) problems.emplace_back("admits nobody, as its access list cannot be read");
  read_access(access.value_or(""), rules.access, problems);
  read_flags(entry.number("flags").value_or(0), rules.flags, problems);
  rules.task = read_task(entry.text("Resources").value_or(""), problems);
  if (const auto user = entry.text("AUser")) rules.owner = Credential{CredentialKind::user, Name{*user}};
  return rules;
}

std::string describe_imported(const ReservationRecord& record, const ReservationNodes& nodes_held, Instant now) {
  std::vector<std::string> names;
  names.reserve(record.held.size());
  for (const auto& holding : record.held) names.push_back(holding.node.str());
  const auto [start, end] = record.window;
  return fmt::format("reservation {}: took it, from {} {}, on {}{}", record.key, format_time_near(start, now),
                     end == end_of_time ? "with no end" : "to " + format_time_near(end, now), join(names, ","),
                     nodes_held.caveat.empty() ? "" : "; " + nodes_held.caveat);
}

// Returns the existing reservations to keep. Those made under Lanai stay, since Maui never knew of them, and get a new
// id if Maui has used theirs. Those from an earlier import are dropped if Maui has saved them again or has released
// them.
ReservationRecords surviving_reservation_records(const MauiState& maui, const ReservationRecords& old,
                                                 std::vector<std::string>& report) {
  std::unordered_map<std::string_view, Window> saved;
  std::unordered_set<std::string> ids;
  for (const auto& each : maui.reservations) saved.emplace(*ids.insert(each.id).first, each.window);
  for (const auto& record : old) ids.insert(record.key);
  ReservationRecords kept;
  for (auto record : old) {
    const auto same_id = saved.find(record.key);
    const bool was_imported = record.rules && record.rules->origin == imported_origin();
    if (record.rules && same_id != saved.end()) {
      if (was_imported || same_id->second.end == record.window.end) continue;
      for (int number = 0; !ids.insert(record.key).second; ++number)
        record.key = fmt::format("{}.{}", record.rules->name.view(), number);
      report.push_back(fmt::format("reservation {}: Lanai's own reservation with this id is renamed to {}",
                                   same_id->first, record.key));
    } else if (was_imported && maui.has_whole_checkpoint) {
      report.push_back(fmt::format("reservation {}: released it, as Maui no longer had it", record.key));
      continue;
    }
    kept.push_back(std::move(record));
  }
  return kept;
}

}  // namespace

bool read_reservation(const Entry& entry, Instant now, MauiState& maui) {
  if (has_bit(entry.number("flags").value_or(0), standing_bit)) return false;
  const bool is_past = entry.number("endtime").value_or(unlimited) <= to_epoch(now);
  const auto say = [&](bool is_harmless, std::string_view what) {
    (is_harmless || is_past ? maui.warnings : maui.lost)
        .push_back(entry.remark(fmt::format("reservation {} {}", entry.id.substr(0, 64), what)));
  };
  const auto window = saved_window(entry);
  const auto hosts = entry.text("HostExp").value_or("");
  if (window && hosts.empty() && entry.number("NodeCount") == 0) {
    say(true, "has no nodes, and is skipped");
    return false;
  }
  if (!window || entry.id.empty() || !is_plain_ascii(entry.id) || !is_host_expression(hosts)) {
    say(false, window ? "has an id or a host expression that cannot be read" : "has no times that can be read");
    return false;
  }
  std::vector<std::string> problems;
  maui.reservations.push_back({std::string{entry.id}, *window, read_rules(entry, problems), std::string{hosts},
                               std::max<Amount>(entry.number("NodeCount").value_or(0), 0),
                               std::max<Amount>(entry.number("MaxTasks").value_or(0), 0)});
  for (const auto& problem : problems) say(false, problem);
  if (const auto account = entry.text("AAccount"))
    say(true, fmt::format("will not be charged to the account {}", *account));
  return true;
}

void import_reservations(const MauiState& maui, const Snapshot& cluster, const Config& config,
                         const SchedulerState& state, Instant now, MauiImport& result) {
  auto& [changes, report] = result;
  const Inventory inventory{cluster, config};
  auto reservation_records = surviving_reservation_records(maui, state.reservation_records, report);
  for (const auto& saved : maui.reservations) {
    if (saved.window.end <= now) {
      report.push_back(fmt::format("reservation {}: left it, as it has ended", saved.id));
    } else if (const auto nodes_held = place_reservation(saved, inventory); nodes_held.held.empty()) {
      report.push_back(fmt::format("reservation {}: left it, as no node matches {}", saved.id, saved.hosts));
    } else {
      reservation_records.push_back({saved.id, saved.window, saved.rules, nodes_held.held});
      report.push_back(describe_imported(reservation_records.back(), nodes_held, now));
    }
  }
  if (reservation_records != state.reservation_records) changes.reservation_records = std::move(reservation_records);
}

}  // namespace lanai::migrate
