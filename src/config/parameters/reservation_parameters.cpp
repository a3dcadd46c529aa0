// Standing reservations.
#include <algorithm>
#include <array>

#include "base/text.hpp"
#include "config/parameters/readers.hpp"
#include "config/reservation_syntax.hpp"

namespace lanai {
namespace {

using namespace std::chrono_literals;

StandingReservation& standing(Config& config, const Value& value) {
  const Name name{value.setting().index.empty() ? "0" : value.setting().index};
  auto& all = config.standing_reservations;
  const auto known = std::ranges::find(all, name, [](const auto& each) { return each.rules.name; });
  if (known != all.end()) return *known;
  return all.emplace_back(StandingReservation{.rules = {.name = name, .origin = value.setting().origin}});
}

ReservationRules& rules_of(Config& config, const Value& value) { return standing(config, value).rules; }

// To run without the line would let jobs in, or keep them out, against the site's will.
void or_refuse(const Value& value, const auto& parse) {
  try {
    parse();
  } catch (const Error& error) {
    value.refuse_restriction(fmt::format("not applied: {}", error.what()));
  }
}

void read_hosts(Config& config, Value& value) {
  try {
    const auto expressions = parse_node_expressions(value.setting().value);
    auto& rules = rules_of(config, value);
    rules.hosts.insert(rules.hosts.end(), expressions.begin(), expressions.end());
    rules.origin = value.setting().origin;
  } catch (const Error& error) {
    value.refuse(Severity::error, error.what());
  }
}

void read_access(Config& config, Value& value) {
  using enum AccessEntry::Test;
  const auto& attribute = value.setting().attribute;
  AccessEntry kind{.credential = {kind_named_by(attribute)}};
  if (attribute == "JOBATTRLIST") kind.test = preemptee;
  if (attribute == "MAXTIME" || attribute == "TIMELIMIT") kind.test = overlap;
  if (attribute == "PROCLIMIT" || attribute == "TASKLIMIT") kind.test = procs;
  or_refuse(value, [&] { add_access_entries(value.setting().value, kind, rules_of(config, value).access); });
}

void read_period(Config& config, Value& value) {
  using enum StandingReservation::Period;
  standing(config, value).period =
      value.choice<StandingReservation::Period>({{"DAY", day}, {"WEEK", week}, {"INFINITY", infinity}});
}

void read_days(Config& config, Value& value) {
  constexpr std::string_view names = "SUN MON TUE WED THU FRI SAT ALL";
  std::array<bool, 7> days{};
  for (const auto word : value.names()) {
    const auto place = names.find(value.keyword(names, upper(word.view().substr(0, 3)))) / 4;
    place < days.size() ? void(days.at(place) = true) : days.fill(true);
  }
  standing(config, value).days = days;
}

template <Seconds StandingReservation::* Field>
void read_offset(Config& config, Value& value) {
  standing(config, value).*Field = std::max(value.duration(Seconds{-1}), Seconds{0});
}

void read_owner(Config& config, Value& value) {
  const auto [word, name] = cut(value.setting().value, ":");
  const auto kind = upper(word) == "ACCT" ? CredentialKind::account : kind_named_by(upper(word));
  if (kind == CredentialKind::system || name.empty()) {
    value.refuse(Severity::warning, "has no effect; write USER, GROUP, ACCOUNT, CLASS or QOS, a colon and a name");
  }
  rules_of(config, value).owner = Credential{kind, Name{name}};
}

void read_reservation_flags(Config& config, Value& value) {
  if (upper(value.setting().value).find("OWNERPREEMPT") != std::string::npos)
    value.require_mauis_spelling(value.setting().value);
  for (const auto& word : add_reservation_flags(value.setting().value, rules_of(config, value).flags)) {
    value.report(Severity::warning, fmt::format("the flag '{}' has no effect", word));
  }
}

}  // namespace

std::vector<Parameter> reservation_parameters() {
  using enum Support;
  return {
      {"", "NODEREGEXANCHORED", applied, [](Config& c, Value& v) { c.anchored_node_expressions = v.boolean(); },
       "FALSE lets a node expression match part of a name, as in Maui."},
      {"", "RESCTLPOLICY", applied,
       [](Config& c, Value& v) {
         v.require_mauis_spelling(v.setting().value);
         c.anyone_reserves = v.keyword("ADMINONLY ANY") == "ANY";
       },
       "ANY lets every user run `setres`, and release their own reservations."},
      {"SRCFG", "PERIOD", applied, read_period, "DAY, WEEK or INFINITY."},
      {"SRCFG", "DAYS", applied, read_days, "On which a daily one begins: `MON,TUE` or ALL."},
      {"SRCFG", "STARTTIME", applied, read_offset<&StandingReservation::start_of_day>, "By the clock, from midnight."},
      {"SRCFG", "ENDTIME", applied, read_offset<&StandingReservation::end_of_day>,
       "On the next day, if it is not later."},
      {"SRCFG", "WSTARTTIME", applied, read_offset<&StandingReservation::start_of_week>,
       "For a weekly one: `DD:HH:MM:SS` from the start of Sunday."},
      {"SRCFG", "WENDTIME", applied, read_offset<&StandingReservation::end_of_week>,
       "In the next week, if it is not later."},
      {"SRCFG", "DEPTH", applied,
       [](Config& c, Value& v) { standing(c, v).depth = std::max<std::int64_t>(v.integer(-unlimited, 1000), 1); },
       "For how many periods it is planned, with the present one."},
      {"SRCFG", "HOSTLIST", applied, read_hosts,
       "Node expressions, parted by commas. Without TASKCOUNT, all their nodes are taken."},
      {"SRCFG", "TASKCOUNT", applied,
       [](Config& c, Value& v) { rules_of(c, v).tasks = std::max<Amount>(v.integer(-unlimited, max_count), 0); },
       "How many tasks are reserved."},
      {"SRCFG", "RESOURCES", applied,
       [](Config& c, Value& v) { or_refuse(v, [&] { rules_of(c, v).task = parse_task(v.setting().value); }); },
       "One task, as `PROCS:2;MEM:512`; by default a whole node."},
      {"SRCFG", "TPN", applied,
       [](Config& c, Value& v) { rules_of(c, v).least_per_node = v.integer(-unlimited, 1000); },
       "The fewest tasks on a node."},
      {"SRCFG", "NODEFEATURES", applied, [](Config& c, Value& v) { rules_of(c, v).features = v.names(); },
       "That its nodes must have."},
      {"SRCFG", "PARTITION", applied, [](Config& c, Value& v) { rules_of(c, v).partition = Name{v.word()}; },
       "That they must be in."},
      {"SRCFG", "ACCESS", applied,
       [](Config& c, Value& v) {
         if (v.keyword("SHARED DEDICATED") == "DEDICATED") rules_of(c, v).flags.add(ReservationFlag::dedicated);
       },
       "DEDICATED keeps its TASKCOUNT, and those of others, from sharing resources."},
      {"SRCFG", "PRIORITY", applied, [](Config& c, Value& v) { rules_of(c, v).priority = v.integer(); },
       "The higher chooses its nodes first."},
      {"SRCFG", "USERLIST GROUPLIST ACCOUNTLIST CLASSLIST QOSLIST JOBATTRLIST", applied, read_access,
       "Whose jobs may use it. An entry may end in `*` (required), `!` (refused), `=` (neutral) or `-` (last resort).",
       true},
      {"SRCFG", "MAXTIME TIMELIMIT", applied, read_access, "Admits a job that overlaps it by no more than this.", true},
      {"SRCFG", "PROCLIMIT TASKLIMIT", applied, read_access, "Admits a job of no more processors than this.", true},
      {"SRCFG", "OWNER", applied, read_owner, "As `GROUP:physics`, for OWNERPREEMPT.", true},
      {"SRCFG", "FLAGS", applied, read_reservation_flags,
       "Any of BYNAME, OWNERPREEMPT, SPACEFLEX, DEDICATEDRESOURCE, PREEMPTEE and SINGLEUSE."},
  };
}

void check_reservations(const Config& config, Diagnostics& diagnostics) {
  using enum StandingReservation::Period;
  for (const auto& each : config.standing_reservations) {
    const auto report = [&](Severity severity, std::string_view text) {
      diagnostics.push_back(
          diagnose(each.rules.origin, severity, fmt::format("SRCFG[{}] {}", each.rules.name.view(), text)));
    };
    if (each.rules.hosts.empty() && each.rules.tasks == 0)
      report(Severity::warning, "has no effect without a HOSTLIST or a TASKCOUNT");
    if (each.period == day && each.end_of_day > 0s && each.end_of_day <= each.start_of_day) {
      report(Severity::note, "runs on past midnight; in Maui it did not");
    }
    if (each.period != day && each.start_of_day + each.end_of_day > 0s) {
      report(Severity::warning, "is not daily, so its STARTTIME and ENDTIME have no effect, as in Maui");
    }
  }
}

}  // namespace lanai
