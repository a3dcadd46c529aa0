#include "explain/room.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "explain/phrases.hpp"

namespace lanai {
namespace {

std::vector<std::string> amounts(const Resources& resources, bool with_procs) {
  std::vector<std::string> words;
  for (const auto& [name, amount] : resources) {
    if (with_procs || name != resource::procs) words.push_back(amount_of(name, amount));
  }
  return words;
}

std::string where(const TaskGroup& group, const Census& census) {
  if (census.named_host) return " on " + group.host.str();
  auto features = group.features;
  if (!group.host.empty()) features.insert(features.begin(), group.host);
  std::string text = group.count == 1 ? " on one node" : "";
  if (census.one_per_node) text = " on separate nodes";
  if (features.empty()) return text;
  return fmt::format("{} with feature {}", text.empty() ? " on nodes" : text, some_of(features, std::ssize(features)));
}

std::string what(const TaskGroup& group) {
  if (group.whole_node) return counted(group.count, "whole node");
  if (group.count == 1) return join_as_list(amounts(group.each, true));
  const auto total = amount_of(resource::procs, group.count * group.each.procs());
  const auto extras = amounts(group.each, false);
  const auto each = extras.empty() ? "" : fmt::format(", each with {},", join_as_list(extras));
  if (group.each.procs() == 1) return total + each;
  return fmt::format("{} ({} sets of {}{})", total, group.count, group.each.procs(),
                     std::string_view{each}.substr(0, each.size() - 1));
}

std::string supply(const TaskGroup& group, const Census& census, std::size_t parts) {
  const auto of_them = [&](Amount tasks) {
    if (tasks == 0) return std::string{"none of that"};
    return fmt::format("only {} of them", group.whole_node ? tasks : tasks * group.each.procs());
  };
  if (census.room_ever == 0) return "no node in service could give that, even if idle";
  if (census.room_ever < group.count) {
    return fmt::format("the nodes in service could give {}, even if idle", of_them(census.room_ever));
  }
  if (census.room_now < group.count) return of_them(census.room_now) + " can be had now";
  return parts > 1 ? "each part has room by itself, but not all of them together" : "there is room for that now";
}

const Origin& reservation_origin(const Config& config, Name name) {
  return std::ranges::find(config.standing_reservations, name, &StandingReservation::name)->hosts.origin;
}

// What is said of one node or of several: "lacks feature fast", "are down".
std::string predicate(const View& view, const Finding& finding, bool several) {
  const auto subject = finding.subject.view();
  const auto* const is = several ? "are" : "is";
  const auto* const has = several ? "have" : "has";
  const auto* const lacks = several ? "lack" : "lacks";
  const auto* const too_little = resource::is_size(finding.subject) ? "too little" : "too few";
  switch (finding.obstacle) {
    case Obstacle::other_host: return fmt::format("{} not the host that it names", is);
    case Obstacle::feature: return fmt::format("{} feature {}", lacks, subject);
    case Obstacle::queue_feature: return fmt::format("{} feature {}, which its queue requires", lacks, subject);
    case Obstacle::arch: return fmt::format("{} another architecture than {}", has, subject);
    case Obstacle::opsys: return fmt::format("{} another operating system than {}", has, subject);
    case Obstacle::queue_hosts: return fmt::format("{} not in the acl_hosts of queue {}", is, subject);
    case Obstacle::time_shared: return fmt::format("{} time-shared, and for single-node jobs only", is);
    case Obstacle::exact_procs:
      return fmt::format("{} another number of processors ({})", has, cite(view.config().exact_proc.origin));
    case Obstacle::standing_reservation:
      return fmt::format("{} kept for others by reservation {} ({})", is, subject,
                         cite(reservation_origin(view.config(), finding.subject)));
    case Obstacle::outside_reservation: return fmt::format("{} outside the reservation that it asks for", is);
    case Obstacle::too_small: return fmt::format("{} {} {}", has, too_little, resource_noun(finding.subject));
    case Obstacle::down: return fmt::format("{} down", is);
    case Obstacle::offline: return fmt::format("{} offline", is);
    case Obstacle::avoided: return fmt::format("{} avoided for a while after failed starts", is);
    case Obstacle::overloaded: return fmt::format("{} marked busy by the server", is);
    case Obstacle::busy:
      if (finding.subject.empty()) return fmt::format("{} other jobs, and it wants nodes to itself", has);
      return fmt::format("{} {} free {}", has, too_little, resource_noun(finding.subject));
    case Obstacle::promised: return fmt::format("{} reserved for another job before this one would end", is);
    case Obstacle::none: break;
  }
  return fmt::format("{} room", has);
}

std::string describe_row(const View& view, const Census::Row& row) {
  auto text = fmt::format("{} {}", row.nodes, predicate(view, row.finding, row.nodes > 1));
  if (row.finding.obstacle == Obstacle::too_small) {
    return fmt::format("{} (the largest has {})", text, amount_of(row.finding.subject, row.largest));
  }
  if (row.finding.obstacle < Obstacle::too_small) return text;
  return fmt::format("{} ({})", text, some_of(row.few, row.nodes));
}

std::string describe_nodes(const View& view, const Census& census) {
  if (census.rows.empty()) return "The server lists no nodes.";
  if (const auto& row = census.rows.front(); census.named_host) {
    const auto size = row.finding.obstacle == Obstacle::too_small
                          ? fmt::format(" ({})", amount_of(row.finding.subject, row.largest))
                          : "";
    return fmt::format("Node {} {}{}.", row.few.front().view(), predicate(view, row.finding, false), size);
  }
  std::vector<std::string> rows;
  rows.reserve(census.rows.size());
  for (const auto& row : census.rows) rows.push_back(describe_row(view, row));
  return fmt::format("Of {}: {}.", counted(std::ssize(view.cluster().nodes()), "node"), join(rows, "; "));
}

}  // namespace

std::string describe_room(const View& view, JobIndex index) {
  const auto& census = view.census(index);
  const auto& groups = view.job(index).request.groups;
  const auto& group = groups[census.part];
  auto need = what(group) + where(group, census);
  if (need.ends_with(',')) need.pop_back();
  if (census.one_per_node && !group.whole_node) need += fmt::format(" ({})", cite(view.config().exact_node.origin));
  const auto opening =
      groups.size() == 1 ? "Needs" : fmt::format("Part {} of its {} needs", census.part + 1, groups.size());
  return fmt::format("{} {}; {}. {}", opening, need, supply(group, census, groups.size()),
                     describe_nodes(view, census));
}

std::string chief_lack(const View& view, JobIndex index) {
  const auto& census = view.census(index);
  if (census.room_ever > 0 || census.rows.empty()) return "too few suitable nodes are in service";
  // The nodes that pass the most checks say what is really missing.
  const auto& closest = census.rows.back().finding;
  if (closest.obstacle == Obstacle::feature)
    return fmt::format("no suitable node has feature {}", closest.subject.view());
  if (closest.obstacle == Obstacle::too_small) return "no suitable node has enough " + resource_noun(closest.subject);
  return "the only suitable nodes " + predicate(view, closest, true);
}

std::string describe_node(const View& view, const NodeReport& report) {
  const auto& node = view.cluster().nodes()[report.node];
  auto text = predicate(view, report.finding, false);
  if (report.finding.obstacle == Obstacle::none) return fmt::format("{} for {}", text, counted(report.tasks, "task"));
  if (report.finding.obstacle == Obstacle::avoided) {
    const auto& trouble = view.plan().troubled_nodes.at(node.name);
    return fmt::format("{}, until {} ({})", text, format_time_near(trouble.avoided_until, view.plan().now),
                       trouble.message);
  }
  return node.in_service() || node.note.empty() ? text : fmt::format("{} ({})", text, node.note);
}

}  // namespace lanai
