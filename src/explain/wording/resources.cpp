#include "explain/wording/resources.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "explain/wording/phrases.hpp"

namespace lanai {
namespace {

std::vector<std::string> amounts(const Resources& resources, bool with_procs) {
  std::vector<std::string> words;
  for (const auto& [name, amount] : resources) {
    if (with_procs || name != resource::procs) words.push_back(amount_of(name, amount));
  }
  return words;
}

std::string where(const TaskGroup& group, const RejectionCounts& census) {
  if (census.named_host) return " on " + group.host.str();
  if (!group.host.empty() && !group.by_node) return " on host " + group.host.str();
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

std::string supply(const TaskGroup& group, const RejectionCounts& census, std::size_t parts) {
  const auto of_them = [&](Amount tasks) {
    return fmt::format("only {} of them", group.whole_node ? tasks : tasks * group.each.procs());
  };
  if (census.room_ever == 0) return "no node in service could give that, even if idle";
  if (census.room_ever < group.count) {
    return fmt::format("the nodes in service could give {}, even if idle", of_them(census.room_ever));
  }
  if (census.room_now == 0) return "no node can give that now";
  if (census.room_now < group.count) return of_them(census.room_now) + " can be had now";
  return parts > 1 ? "that fits by itself, but not together with the other parts" : "there is room for that now";
}

std::string access_policy(const Config& config) {
  return config.nodes.access.value >= NodeAccess::single_job ? in_brackets(&config.nodes.access.origin) : "";
}

// "reservation maint.0 from 14:00:00 until 16:00:00 (...)"
std::string reservation_of(const View& view, const NodeRejection& finding) {
  if (finding.subject.empty()) return "further reservations";
  const auto now = view.plan().now;
  const auto& all = *view.plan().reservations;
  const auto found = std::ranges::find(all, finding.subject.view(), &Reservation::id);
  const auto window = found != all.end() ? found->window : Window{now, end_of_time};
  return fmt::format("reservation {}{}{}{}", finding.subject.view(),
                     window.start > now ? " from " + format_time_near(window.start, now) : "",
                     window.end < end_of_time ? " until " + format_time_near(window.end, now) : "",
                     in_brackets(finding.origin));
}

// What is said of one node or of several: "lacks feature fast", "are down".
std::string predicate(const View& view, const NodeRejection& finding, bool several) {
  const auto subject = finding.subject.view();
  const auto* const is = several ? "are" : "is";
  const auto* const has = several ? "have" : "has";
  const auto* const lacks = several ? "lack" : "lacks";
  const auto* const too_little = resource::is_size(finding.subject) ? "too little" : "too few";
  const auto rule = in_brackets(finding.origin);
  switch (finding.obstacle) {
    case RejectReason::other_host: return fmt::format("{} not on host {}", is, subject);
    case RejectReason::no_multinode_jobs: return fmt::format("{} no_multinode_jobs set", has);
    case RejectReason::unapplied_rule:
      return fmt::format("{} closed to it by {}, which Lanai does not apply", is, subject);
    case RejectReason::feature: return fmt::format("{} feature {}", lacks, subject);
    case RejectReason::queue_feature:
      return fmt::format("{} feature {}, which its queue requires{}", lacks, subject, rule);
    case RejectReason::arch: return fmt::format("{} another architecture than {}", has, subject);
    case RejectReason::opsys: return fmt::format("{} another operating system than {}", has, subject);
    case RejectReason::queue_hosts: return fmt::format("{} not among the hosts of queue {}", is, subject);
    case RejectReason::time_shared: return fmt::format("{} time-shared, and for single-node jobs only", is);
    case RejectReason::exact_procs: return fmt::format("{} another number of processors{}", has, rule);
    case RejectReason::other_manager: return fmt::format("{} another resource manager's", is);
    case RejectReason::partition: return fmt::format("{} not in partition {}", is, subject);
    case RejectReason::unlisted_host: return fmt::format("{} not in its host list", is);
    case RejectReason::node_set: return fmt::format("{} outside node set {}{}", is, subject, rule);
    case RejectReason::too_slow: return fmt::format("{} slower", is);
    case RejectReason::small_first_node: return fmt::format("{} less memory than its first node must", has);
    case RejectReason::standing_reservation:
    case RejectReason::reserved: return fmt::format("{} kept for others by {}", is, reservation_of(view, finding));
    case RejectReason::partly_reserved:
      return fmt::format("{} the rest kept for others by {}", has, reservation_of(view, finding));
    case RejectReason::outside_reservation: return fmt::format("{} outside the reservation that it asks for", is);
    case RejectReason::reservation_full: return fmt::format("{} too little room inside its reservation", has);
    case RejectReason::outside_period: return fmt::format("{} not reserved for it from now until it would end", is);
    case RejectReason::loaded:
      if (finding.subject != resource::procs) return fmt::format("{} too little {} free, as measured", has, subject);
      return fmt::format("{} too high a load ({})", has,
                         finding.origin != nullptr ? cite(*finding.origin) : "the default NODEAVAILABILITYPOLICY");
    case RejectReason::other_user: return fmt::format("{} another user's jobs{}", has, rule);
    case RejectReason::node_limit:
      return fmt::format("{} no room under a limit of {} own{}", has, several ? "their" : "its", rule);
    case RejectReason::too_small: return fmt::format("{} {} {}", has, too_little, resource_noun(finding.subject));
    case RejectReason::down: return fmt::format("{} down", is);
    case RejectReason::offline: return fmt::format("{} offline", is);
    case RejectReason::avoided: return fmt::format("{} avoided for a while after failed starts", is);
    case RejectReason::overloaded: return fmt::format("{} marked busy by the server", is);
    case RejectReason::monopolised:
      return fmt::format("{} a job that shares no node{}", has, access_policy(view.config()));
    case RejectReason::shared:
      return fmt::format("{} other jobs, and it shares no node{}", has, access_policy(view.config()));
    case RejectReason::unlisted_work:
      return fmt::format("{} {} taken by jobs that the server does not list", has,
                         subject.empty() ? "slots" : resource_noun(finding.subject));
    case RejectReason::busy: return fmt::format("{} {} free {}", has, too_little, resource_noun(finding.subject));
    case RejectReason::promised: return fmt::format("{} reserved for another job before this one would end", is);
    case RejectReason::none: break;
  }
  return fmt::format("{} room", has);
}

std::string describe_row(const View& view, const RejectionCounts::Row& row) {
  auto text = fmt::format("{} {}", row.nodes, predicate(view, row.finding, row.nodes > 1));
  if (row.finding.obstacle == RejectReason::too_small) {
    return fmt::format("{} ({})", text,
                       row.largest == 0 ? "none" : "at most " + amount_of(row.finding.subject, row.largest));
  }
  if (row.finding.obstacle < RejectReason::too_small) return text;
  std::vector<Name> few;
  for (const auto node : row.few) few.push_back(view.cluster().nodes()[node].name);
  return fmt::format("{} ({})", text, some_of(few, row.nodes));
}

std::string describe_nodes(const View& view, const RejectionCounts& census) {
  if (census.rows.empty()) return "The server lists no nodes.";
  if (const auto& row = census.rows.front(); census.named_host) {
    const auto size = row.finding.obstacle == RejectReason::too_small
                          ? fmt::format(" ({})", amount_of(row.finding.subject, row.largest))
                          : "";
    return fmt::format("Node {} {}{}.", view.cluster().nodes()[row.few.front()].name.view(),
                       predicate(view, row.finding, false), size);
  }
  if (const auto& only = census.rows.front().finding;
      census.rows.size() == 1 && only.obstacle == RejectReason::feature) {
    return fmt::format("No node has the name or feature {}.", only.subject.view());
  }
  if (const auto& only = census.rows.front().finding;
      census.rows.size() == 1 && only.obstacle == RejectReason::other_host)
    return fmt::format("The cluster has no host named {}.", only.subject.view());
  std::vector<std::string> rows;
  rows.reserve(census.rows.size());
  for (const auto& row : census.rows) rows.push_back(describe_row(view, row));
  return fmt::format("Of {}: {}.", counted(std::ssize(view.cluster().nodes()), "node"), join(rows, "; "));
}

std::string write_room(const View& view, JobIndex index) {
  const auto& census = view.census(index);
  if (const auto& licence = census.licence) {
    const auto& pool = view.config().nodes.licences.at(licence->name);
    return fmt::format("Needs {} of the cluster's {} {} ({}); {} can be had now.", licence->wanted, pool.value,
                       licence->name.view(), cite(pool.origin), licence->free);
  }
  const auto& groups = census.layout->parts;
  const auto& group = *groups[census.part].group;
  auto need = what(group) + where(group, census);
  if (need.ends_with(',')) need.pop_back();
  if (census.one_per_node && !group.whole_node && view.config().exact_node.value)
    need += in_brackets(&view.config().exact_node.origin);
  if (!view.config().nodes.multi_node_jobs.value) need += in_brackets(&view.config().nodes.multi_node_jobs.origin);
  const auto opening =
      groups.size() == 1 ? "Needs" : fmt::format("Part {} of its {} needs", census.part + 1, groups.size());
  return fmt::format(
      "{} {}; {}. {}{}", opening, need, supply(group, census, groups.size()), describe_nodes(view, census),
      census.regions > 1
          ? fmt::format(" That is the best of the {} sets of nodes that it must choose one of.", census.regions)
          : "");
}

}  // namespace

const std::string& describe_room(const View& view, JobIndex index) { return view.census_in_words(index, write_room); }

std::string chief_lack(const View& view, JobIndex index, NeverFits never) {
  if (never.fits_with_nodes_back) return "waiting for nodes that are down or offline";
  // Of the nodes that could never take a task, those that pass the most checks say what is really missing.
  const auto& census = view.census(index);
  if (const auto& licence = census.licence;
      licence && licence->wanted > view.config().nodes.licences.at(licence->name).value) {
    return "the cluster has too few " + licence->name.str();
  }
  const auto others =
      std::ranges::find_if(census.rows, [](const auto& row) { return row.finding.obstacle > RejectReason::too_small; });
  if (census.room_ever > 0 || others == census.rows.begin()) return "the cluster has too few suitable nodes";
  const auto& closest = std::prev(others)->finding;
  if (closest.obstacle == RejectReason::other_host) return "the cluster has no host named " + closest.subject.str();
  if (closest.obstacle == RejectReason::feature)
    return fmt::format("no suitable node has feature {}", closest.subject.view());
  if (closest.obstacle == RejectReason::too_small)
    return "no suitable node has enough " + resource_noun(closest.subject);
  return "the only suitable nodes " + predicate(view, closest, true);
}

std::string awaited(const View& view, const Job& reader, const Reserved& reserved) {
  const auto index = view.awaited(reserved);
  if (!index) return "";
  const auto& job = view.job(*index);
  const auto name = name_job(view.cluster(), reader, *index);
  const bool overdue =
      job.state == JobState::running && job.started && *job.started + view.decision(*index).walltime <= view.plan().now;
  if (overdue || job.state == JobState::exiting) {
    return fmt::format(", which is a guess: it waits for {}, which is {}", name,
                       overdue ? "past its walltime" : "ending");
  }
  if (!job.walltime) return fmt::format(", or as soon as {} ends, which named no walltime", name);
  return fmt::format(", when {} reaches its walltime", name);
}

std::string describe_node(const View& view, const NodeReport& report) {
  const auto& node = view.cluster().nodes()[report.node];
  auto text = predicate(view, report.finding, false);
  if (report.finding.obstacle == RejectReason::none)
    return fmt::format("{} for {}", text, counted(report.tasks, "task"));
  if (report.finding.obstacle == RejectReason::avoided) {
    const auto& trouble = view.plan().troubled_nodes.at(node.name);
    return fmt::format("{}, until {} ({})", text, format_time_near(trouble.avoided_until, view.plan().now),
                       trouble.message);
  }
  return node.in_service() || node.note.empty() ? text : fmt::format("{} ({})", text, node.note);
}

}  // namespace lanai
