#include "base/error.hpp"
#include "base/text.hpp"
#include "cli/client.hpp"
#include "cli/commands.hpp"
#include "cli/node_layout.hpp"

namespace lanai::commands {
namespace {

void print_node(const NodeSummary& node, std::int64_t now, bool verbose) {
  fmt::print("\n\nchecking node {}\n\nState: {}  (in current state for {})\n", node.name,
             painted(fmt::format("{:>9}", node.state), is_up(node) ? Tone::plain : Tone::bad),
             duration(now - node.since));
  fmt::print("Configured Resources: {}\nUtilized   Resources: {}\nDedicated  Resources: {}\n",
             resources_in_words(node.configured), resources_in_words(node.utilized),
             resources_in_words(node.dedicated));
  fmt::print("Opsys: {:>13}  Arch: {:>11}\nSpeed: {:>9.2f}  Load: {:>11.3f}\n", or_none(node.opsys), or_none(node.arch),
             node.speed, node.load);
  if (verbose) fmt::print("Location:   Partition: {}  Frame/Slot:  {}/{}\n", node.partition, node.frame, node.slot);
  fmt::print("Network:    [DEFAULT]\nFeatures:   {}\nAttributes: [Batch]\nClasses:    {}\n\n", bracketed(node.features),
             classes_in_words(node, ' '));
  fmt::print("Total Time: {}  Up: {} ({:.2f}%)  Active: {} ({:.2f}%)\n\nReservations:\n", duration(node.total_time),
             duration(node.up_time), percent(node.up_time, node.total_time), duration(node.active_time),
             percent(node.active_time, node.total_time));
  if (node.reservations.empty()) fmt::print("NOTE:  no reservations on node\n");
  for (const auto& [id, kind, tasks, start, end] : node.reservations) {
    fmt::print("  {} '{}'(x{})  {} -> {} ({})\n", kind == "job" ? "Job" : "User", id, tasks, duration(start - now),
               time_until(end, now), time_until(end, start));
  }
  if (!node.jobs.empty()) fmt::print("JobList:  {}\n", join(node.jobs, ","));
  for (const auto& alert : node.alerts) fmt::print("{}  {}\n", painted("ALERT:", Tone::wary), alert);
  fmt::print("\n");
}

}  // namespace

int checknode(Arguments& arguments) {
  std::string name;
  bool verbose = false;
  arguments.option("NODE", name, "The node's name, with or without its domain", Arguments::Need::required);
  arguments.flag("-v", verbose, "Also say where it is");
  arguments.about(
      "Its times count from the scheduler's start, or from resetstats. An ALERT says what keeps jobs off it, such as "
      "starts that have failed there.",
      {"checknode node07"});
  Client client{arguments};
  if (name.empty()) throw Error{"cannot locate node ''"};
  return client.show(
      client.ask<NodeListing>(Target{"/v1/nodes"}.with("name", name)),
      [&](const NodeListing& listing, std::int64_t now) { print_node(listing.nodes.at(0), now, verbose); });
}

}  // namespace lanai::commands
