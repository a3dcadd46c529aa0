// The parameters for standing reservations (SRCFG), and for who may make reservations by command.
#include <algorithm>
#include <array>

#include "base/text.hpp"
#include "config/parameters/readers.hpp"
#include "config/reservation_syntax.hpp"

namespace lanai {
namespace {

using namespace std::chrono_literals;

// The standing reservation that the setting's index names, which is created if need be.
StandingReservation& standing(Config& config, const Value& value) {
  const Name name{value.setting().index.empty() ? "0" : value.setting().index};
  auto& all = config.standing_reservations;
  const auto known = std::ranges::find(all, name, [](const auto& each) { return each.rules.name; });
  if (known != all.end()) return *known;
  return all.emplace_back(StandingReservation{.rules = {.name = name, .origin = value.setting().origin}});
}

ReservationRules& rules_of(Config& config, const Value& value) { return standing(config, value).rules; }

// Runs `parse`, and treats its failure as a restriction that is not applied: without the setting, the reservation would
// admit or exclude other jobs than the site intends.
void parse_restriction(const Value& value, const auto& parse) {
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
  parse_restriction(value, [&] { add_access_entries(value.setting().value, kind, rules_of(config, value).access); });
}

void read_period(Config& config, Value& value) {
  using enum StandingReservation::Period;
  constexpr auto periods =
      std::to_array<Keyword<StandingReservation::Period>>({{"DAY", day}, {"WEEK", week}, {"INFINITY", infinity}});
  standing(config, value).period = value.choice(periods);
}

void read_days(Config& config, Value& value) {
  constexpr std::size_t all = 7;
  constexpr auto weekdays = std::to_array<Keyword<std::size_t>>(
      {{"SUN", 0}, {"MON", 1}, {"TUE", 2}, {"WED", 3}, {"THU", 4}, {"FRI", 5}, {"SAT", 6}, {"ALL", all}});
  std::array<bool, 7> days{};
  for (const auto word : value.names()) {
    const auto day = value.choice(weekdays, "", upper(word.view().substr(0, 3)));
    if (day == all) days.fill(true);
    if (day != all) days.at(day) = true;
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
  using enum Trait;
  const auto srcfg = [](std::string_view names, Reader read, std::string_view text) {
    return attribute_row("SRCFG", names, read, text);
  };
  return {
      plain_row(
          "NODEREGEXANCHORED", [](Config& c, Value& v) { c.anchored_node_expressions = v.boolean(); },
          "FALSE lets a node expression, such as one in a HOSTLIST, match part of a node's name, as in "
          "Maui.")
          .shown([](const Config& c) { return c.anchored_node_expressions; }),
      plain_row(
          "RESCTLPOLICY",
          [](Config& c, Value& v) {
            v.require_mauis_spelling(v.setting().value);
            c.anyone_reserves = v.keyword("ADMINONLY ANY") == "ANY";
          },
          "ANY lets every user make reservations with `setres`, and release their own. With ADMINONLY, "
          "the default, only administrators can."),
      srcfg("PERIOD", read_period,
            "How often the standing reservation recurs: each DAY, each WEEK, or INFINITY for one that never "
            "ends."),
      srcfg("DAYS", read_days, "The days on which a daily reservation begins, such as `MON,TUE`, or ALL."),
      srcfg("STARTTIME", read_offset<&StandingReservation::start_of_day>,
            "The local time of day at which a daily reservation begins."),
      srcfg("ENDTIME", read_offset<&StandingReservation::end_of_day>,
            "The local time of day at which a daily reservation ends. If that is not after STARTTIME, it "
            "ends on the next day."),
      srcfg("WSTARTTIME", read_offset<&StandingReservation::start_of_week>,
            "When a weekly reservation begins, as `DD:HH:MM:SS` from the start of Sunday."),
      srcfg("WENDTIME", read_offset<&StandingReservation::end_of_week>,
            "When a weekly reservation ends, as `DD:HH:MM:SS` from the start of Sunday. If that is not "
            "after WSTARTTIME, it ends in the next week."),
      srcfg(
          "DEPTH",
          [](Config& c, Value& v) { standing(c, v).depth = std::max<std::int64_t>(v.integer(-unlimited, 1000), 1); },
          "For how many days or weeks the reservation is planned, including the current one."),
      srcfg("HOSTLIST", read_hosts,
            "The reservation's nodes, as names or regular expressions separated by commas. Without "
            "TASKCOUNT, all of them are reserved."),
      srcfg(
          "TASKCOUNT",
          [](Config& c, Value& v) { rules_of(c, v).tasks = std::max<Amount>(v.integer(-unlimited, max_count), 0); },
          "How many tasks are reserved. RESOURCES gives the size of a task."),
      srcfg(
          "RESOURCES",
          [](Config& c, Value& v) {
            parse_restriction(v, [&] { rules_of(c, v).task = parse_task(v.setting().value); });
          },
          "The size of one reserved task, such as `PROCS:2;MEM:512`; by default a whole node."),
      srcfg(
          "TPN", [](Config& c, Value& v) { rules_of(c, v).least_per_node = v.integer(-unlimited, 1000); },
          "The fewest tasks that the reservation takes on one node."),
      srcfg(
          "NODEFEATURES", [](Config& c, Value& v) { rules_of(c, v).features = v.names(); },
          "Features that the reservation's nodes must have."),
      srcfg(
          "PARTITION", [](Config& c, Value& v) { rules_of(c, v).partition = Name{v.word()}; },
          "The partition that the reservation's nodes must be in."),
      srcfg(
          "ACCESS",
          [](Config& c, Value& v) {
            if (v.keyword("SHARED DEDICATED") == "DEDICATED") rules_of(c, v).flags.add(ReservationFlag::dedicated);
          },
          "DEDICATED keeps the tasks of this reservation's TASKCOUNT, and those of other reservations, "
          "from sharing resources. SHARED lets them overlap."),
      srcfg(
          "PRIORITY", [](Config& c, Value& v) { rules_of(c, v).priority = v.integer(); },
          "A standing reservation with a higher priority chooses its nodes first."),
      srcfg("USERLIST GROUPLIST ACCOUNTLIST CLASSLIST QOSLIST JOBATTRLIST", read_access,
            "Whose jobs may use the reservation. An entry may end in `*` (a job must match it), `!` (such "
            "jobs are refused), `=` (they do not prefer the reserved nodes) or `-` (they use those nodes "
            "last).")
          .with({sensitive}),
      srcfg("MAXTIME TIMELIMIT", read_access,
            "Lets a job use the reservation if it overlaps the reservation for no longer than this.")
          .with({sensitive}),
      srcfg("PROCLIMIT TASKLIMIT", read_access,
            "Lets a job use the reservation if it has no more processors than this.")
          .with({sensitive}),
      srcfg("OWNER", read_owner,
            "The reservation's owner, such as `GROUP:physics`. With the flag OWNERPREEMPT, the owner's jobs "
            "may preempt others in it.")
          .with({sensitive}),
      srcfg("FLAGS", read_reservation_flags,
            "The reservation's flags: any of BYNAME, OWNERPREEMPT, SPACEFLEX, DEDICATEDRESOURCE, PREEMPTEE "
            "and SINGLEUSE."),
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
