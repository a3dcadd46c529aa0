#include "daemon/api/reservation_request.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"
#include "config/reservation_syntax.hpp"

namespace lanai {
namespace {

constexpr std::size_t longest_name = 64;

Window window_of(const ReservationRequest& request, Instant now) {
  const auto clamped = [](std::int64_t epoch) { return std::clamp(from_epoch(epoch), Instant{}, end_of_time); };
  const auto start = request.start ? clamped(*request.start) : now;
  const auto end = request.end ? clamped(*request.end) : end_of_time;
  if (end <= std::max(start, now)) {
    throw Error{"cannot create reservation (invalid timeframe): it would end at {}, {}", format_time_near(end, now),
                end <= now ? "which is past" : "before it starts"};
  }
  return {std::max(start, now), end};
}

std::vector<AccessEntry> access_of(const ReservationRequest& request) {
  using enum CredentialKind;
  std::vector<AccessEntry> access;
  for (const auto& [list, kind] : {std::pair{&request.users, user},
                                   {&request.groups, group},
                                   {&request.accounts, account},
                                   {&request.classes, queue},
                                   {&request.qos, qos}}) {
    add_access_entries(*list, {.credential = {kind}}, access);
  }
  add_access_entries(request.job_attributes, {.test = AccessEntry::Test::preemptee}, access);
  return access;
}

// A reservation's name is printed in columns and typed into commands, so its characters are restricted.
Name name_of(const ReservationRequest& request, const std::vector<AccessEntry>& access) {
  auto name = request.name;
  if (name.empty() && !access.empty() && access.front().rule != AccessEntry::Rule::refuses)
    name = access.front().credential.name.str();
  if (!is_plain_ascii(name) || name.find_first_of(" ,;:") != std::string::npos || name.starts_with('-') ||
      name.size() > longest_name) {
    throw Error{"'{}' cannot be a reservation's name; use up to {} letters, digits and the like",
                name.substr(0, longest_name), longest_name};
  }
  return Name{name.empty() ? "SYSTEM" : name};
}

}  // namespace

ReservationSpec reservation_spec_of(const ReservationRequest& request, std::string_view user, Instant now) {
  ReservationSpec order{.window = window_of(request, now)};
  auto& rules = order.rules;
  rules.access = access_of(request);
  rules.name = name_of(request, rules.access);
  rules.origin = made_by_setres(Name{fmt::format("by {}", user)});
  rules.owner = Credential{CredentialKind::user, Name{user}};
  for (const auto feature : split(request.features, ":,")) rules.features.emplace_back(feature);
  rules.partition = Name{request.partition == "ALL" ? "" : request.partition};
  rules.task = parse_task(request.resources);
  if (const auto others = add_reservation_flags(request.flags, rules.flags); !others.empty()) {
    throw Error{
        "the flag '{}' is not applied; the flags are BYNAME, OWNERPREEMPT, SPACEFLEX, DEDICATEDRESOURCE, PREEMPTEE and "
        "SINGLEUSE",
        others.front()};
  }
  const std::string_view nodes = request.nodes;
  order.or_more = nodes.starts_with("TASKS>=");
  if (!order.or_more && !nodes.starts_with("TASKS==")) {
    rules.hosts = parse_node_expressions(nodes);
    return order;
  }
  rules.tasks = parse_integer(nodes.substr(std::string_view{"TASKS=="}.size())).value_or(0);
  if (rules.tasks < 1 || rules.tasks > max_procs_per_job) throw Error{"'{}' does not end in a number of tasks", nodes};
  return order;
}

}  // namespace lanai
