#include "base/error.hpp"
#include "base/text.hpp"
#include "cli/client.hpp"
#include "cli/commands.hpp"
#include "cli/commands/node_layout.hpp"

namespace lanai::commands {
namespace {

struct NodeLayout {
  bool verbose = false;
};

void print_text(const Answer<NodeListing>& answer, NodeLayout layout) {
  const auto& node = answer.report.nodes.at(0);
  const auto now = answer.answer_context.now;
  fmt::print("\n\nchecking node {}\n\nState: {}  (in current state for {})\n", node.name,
             coloured(fmt::format("{:>9}", node.state), is_up(node) ? Colour::plain : Colour::red),
             duration(now - node.since));
  fmt::print("Configured Resources: {}\nUtilized   Resources: {}\nDedicated  Resources: {}\n",
             format_resources(node.configured), format_resources(node.utilized), format_resources(node.dedicated));
  fmt::print("Opsys: {:>13}  Arch: {:>11}\nSpeed: {:>9.2f}  Load: {:>11.3f}\n", or_none(node.opsys), or_none(node.arch),
             node.speed, node.load);
  if (layout.verbose)
    fmt::print("Location:   Partition: {}  Frame/Slot:  {}/{}\n", node.partition, node.frame, node.slot);
  fmt::print("Network:    [DEFAULT]\nFeatures:   {}\nAttributes: [Batch]\nClasses:    {}\n\n", bracketed(node.features),
             format_classes(node, ' '));
  fmt::print("Total Time: {}  Up: {} ({:.2f}%)  Active: {} ({:.2f}%)\n\nReservations:\n", duration(node.total_time),
             duration(node.up_time), percent(node.up_time, node.total_time), duration(node.active_time),
             percent(node.active_time, node.total_time));
  if (node.reservations.empty()) fmt::print("NOTE:  no reservations on node\n");
  for (const auto& [id, kind, tasks, start, end] : node.reservations) {
    fmt::print("  {} '{}'(x{})  {} -> {} ({})\n", kind == "job" ? "Job" : "User", id, tasks, duration(start - now),
               time_until(end, now), time_until(end, start));
  }
  if (!node.jobs.empty()) fmt::print("JobList:  {}\n", join(node.jobs, ","));
  for (const auto& alert : node.alerts) fmt::print("{}  {}\n", coloured("ALERT:", Colour::yellow), alert);
  fmt::print("\n");
}

}  // namespace

int checknode(Arguments& arguments) {
  std::string name;
  NodeLayout layout;
  arguments.option("NODE", name, "The node's name, with or without its domain", Arguments::Need::required);
  arguments.flag("-v", layout.verbose, "Also print the node's partition, frame and slot");
  arguments.about(
      "The node's total, up and active times count from the scheduler's start, or from resetstats. An ALERT line says "
      "what keeps jobs off the node, such as starts that have failed there.",
      {"checknode node07"});
  Client client{arguments};
  if (name.empty()) throw Error{"cannot locate node ''"};
  emit(client.ask<NodeListing>(ApiPath{"/v1/nodes"}.with("name", name)), client.format(), layout);
  return 0;
}

}  // namespace lanai::commands
