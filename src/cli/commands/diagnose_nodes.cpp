// diagnose -n, -m and -t.
#include <map>

#include "base/error.hpp"
#include "base/text.hpp"
#include "cli/commands/diagnose.hpp"
#include "cli/node_layout.hpp"

namespace lanai::commands {
namespace {

using Nodes = std::vector<const NodeSummary*>;

std::int64_t sum_over(const Nodes& nodes, const auto& amount) {
  std::int64_t sum = 0;
  for (const auto* node : nodes) sum += amount(*node);
  return sum;
}

// A size is taken by what is dedicated or by what is in use, whichever is more.
std::int64_t available(const NodeSummary& node, std::string_view name) {
  const auto taken =
      std::max(in_megabytes(node.dedicated, name), name == "procs" ? 0 : in_megabytes(node.utilized, name));
  return is_up(node) && node.state != "Draining"
             ? std::max<std::int64_t>(in_megabytes(node.configured, name) - taken, 0)
             : 0;
}

// For each resource, "available:configured".
std::vector<std::string> resource_cells(const Nodes& nodes) {
  std::vector<std::string> cells;
  for (const std::string_view name : {"procs", "memory", "disk", "swap"}) {
    cells.push_back(
        fmt::format("{}:{}", sum_over(nodes, [&](const auto& node) { return available(node, name); }),
                    sum_over(nodes, [&](const auto& node) { return in_megabytes(node.configured, name); })));
  }
  return cells;
}

void print_node_table(const NodeListing& listing, bool verbose) {
  fmt::print("diagnosing node table ({} slots)\n", listing.nodes.size());
  Table table{{-20, 8, 7, 13, 13, 13, 6, 6, 6, 3, 6, 3, -30, -30, -20}};
  table.row(words_of("Name State Procs Memory Disk Swap Speed Opsys Arch Par Load Res Classes Network Features"));
  table.line();
  const auto add = [&](std::vector<std::string> cells, const Nodes& nodes, const std::vector<std::string>& rest) {
    for (const auto& more : {resource_cells(nodes), rest}) cells.insert(cells.end(), more.begin(), more.end());
    table.row(cells);
  };
  Nodes all;
  for (const auto& node : listing.nodes) {
    add({node.name, node.state}, {all.emplace_back(&node)},
        {decimals(node.speed), node.opsys, node.arch,
         verbose ? node.partition : std::string{abridged(node.partition, 3)}, decimals(node.load),
         fmt::format("{:0{}}", node.reservations.size(), verbose ? 1 : 3), classes_in_words(node, '_'), "[DEFAULT]",
         bracketed(node.features)});
    for (const auto& alert : verbose ? node.alerts : std::vector<std::string>{}) table.line("  WARNING:  " + alert);
  }
  add({"-----", "---"}, all, {});
  table.print();
  const auto active = std::ranges::count_if(listing.nodes, has_work);
  const auto up = std::ranges::count_if(listing.nodes, is_up);
  fmt::print("\nTotal Nodes: {}  (Active: {}  Idle: {}  Down: {})\n\n", all.size(), active, up - active,
             std::ssize(all) - up);
}

void print_frame_table(const NodeListing& listing, std::int64_t now) {
  std::map<std::int64_t, Nodes> frames;
  for (const auto& node : listing.nodes) frames[node.frame].push_back(&node);
  fmt::print("\ndiagnosing frame table ({} slots)\n\n", frames.size());
  Table table{{-9, 2, 4, 8, 10, 11}};
  table.row(words_of("--------- NC Mem Disk(MB) Partition UpdateTime"));
  table.line();
  for (const auto& [number, nodes] : frames) {
    const auto& first = *nodes.front();
    const bool is_mixed =
        std::ranges::any_of(nodes, [&](const auto* node) { return node->partition != first.partition; });
    const auto changed = std::ranges::max(nodes, {}, &NodeSummary::since)->since;
    table.row({fmt::format("Frame[{:02}]", number), std::to_string(nodes.size()),
               fmt::format("{:04}", in_megabytes(first.configured, "memory")),
               fmt::format("{:08}", in_megabytes(first.configured, "disk")), is_mixed ? "ALL" : first.partition,
               duration(now - changed)});
  }
  table.line();
  table.print();
}

// A node counts as 1 of the resource NODE.
std::vector<std::string> partition_row(const std::string& partition, const Nodes& nodes, std::string_view name) {
  const auto amount = [&](const NodeSummary& node, const Named<std::int64_t>& resources, bool counts) {
    return name.empty() ? std::int64_t{counts && (&resources == &node.configured || has_work(node))}
                        : in_megabytes(resources, name) * std::int64_t{counts};
  };
  const auto all = sum_over(nodes, [&](const auto& node) { return amount(node, node.configured, true); });
  const auto up = sum_over(nodes, [&](const auto& node) { return amount(node, node.configured, is_up(node)); });
  const auto dedicated = sum_over(nodes, [&](const auto& node) { return amount(node, node.dedicated, is_up(node)); });
  const auto active = sum_over(nodes, [&](const auto& node) { return amount(node, node.utilized, is_up(node)); });
  return {partition,
          std::to_string(all),
          std::to_string(up),
          decimals(percent(up, all)) + "%",
          std::to_string(dedicated),
          decimals(percent(dedicated, up)) + "%",
          std::to_string(active),
          decimals(percent(active, up)) + "%"};
}

std::string class_states(const Nodes& nodes) {
  std::map<std::string, std::pair<std::int64_t, std::int64_t>> classes;
  for (const auto* node : nodes) {
    const auto procs = is_up(*node) ? value_named(node->configured, "procs") : 0;
    for (const auto& [name, used] : node->classes) {
      classes[name].first += std::max<std::int64_t>(procs - used, 0);
      classes[name].second += procs;
    }
  }
  std::vector<std::string> words;
  words.reserve(classes.size());
  for (const auto& [name, counts] : classes)
    words.push_back(fmt::format("{} {}:{}", name, counts.first, counts.second));
  return bracketed(words);
}

void print_partitions(const NodeListing& listing, std::int64_t /*now*/) {
  std::map<std::string, Nodes> partitions;
  for (const auto& node : listing.nodes) partitions[node.partition].push_back(&node);
  fmt::print(
      "Displaying Partition Status\n\nSystem Partition Settings:  PList: {} PDef: {}\n\nName                    "
      "Procs\n\n",
      or_none(join(listing.open_partitions, ":")), listing.default_partition);
  for (const auto& [name, nodes] : partitions)
    fmt::print("{:<20} {:>8}\n", name,
               sum_over(nodes, [](const auto& node) { return value_named(node.configured, "procs"); }));
  Table table{{-12, 10, 10, 7, 10, 7, 10, 7}};
  table.line();
  table.row(words_of("Partition Configured Up U/C Dedicated D/U Active A/U"));
  table.line();
  for (const auto& [label, resource] :
       {std::pair{"NODE", ""}, {"PROC", "procs"}, {"MEM", "memory"}, {"SWAP", "swap"}, {"DISK", "disk"}}) {
    table.line(label + std::string(76, '-'));
    for (const auto& [name, nodes] : partitions) table.row(partition_row(name, nodes, resource));
  }
  table.print();
  fmt::print("\nClass/Queue State\n\n             [<CLASS> <AVAIL>:<UP>]...\n\n");
  for (const auto& [name, nodes] : partitions) fmt::print("{:>12} {}\n", name, class_states(nodes));
  fmt::print("\n");
}

Answer<NodeListing> nodes_in(Client& client, const std::string& partition, const std::string& name) {
  auto answer = client.ask<NodeListing>(Target{"/v1/nodes"}.with("name", name));
  if (partition.empty() || partition == "ALL") return answer;
  std::erase_if(answer.report.nodes, [&](const NodeSummary& node) { return node.partition != partition; });
  if (answer.report.nodes.empty())
    throw Error{"cannot locate {} partition '{}'", name.empty() ? "any node in" : "that node in", partition};
  return answer;
}

}  // namespace

int diagnose_nodes(const Diagnosis& asked) {
  return asked.client.show(nodes_in(asked.client, asked.partition, asked.subject),
                           [&](const NodeListing& listing, auto) { print_node_table(listing, asked.verbose); });
}

int diagnose_frames(const Diagnosis& asked) {
  return asked.client.show(nodes_in(asked.client, "", ""), print_frame_table);
}

int diagnose_partitions(const Diagnosis& asked) {
  return asked.client.show(nodes_in(asked.client, asked.subject, ""), print_partitions);
}

}  // namespace lanai::commands
