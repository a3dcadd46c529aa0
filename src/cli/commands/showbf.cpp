#include <unistd.h>

#include "base/contains.hpp"
#include "base/error.hpp"
#include "base/os/host.hpp"
#include "base/size.hpp"
#include "base/text.hpp"
#include "cli/client.hpp"
#include "cli/commands.hpp"
#include "cli/layout.hpp"
#include "protocol/node_report.hpp"

namespace lanai::commands {
namespace {

std::int64_t bytes_in(std::string_view text) {
  const auto bytes = parse_megabytes(trim(text));
  if (!bytes) throw Error{"'{}' is not a size; write megabytes, or 4gb", text};
  return *bytes;
}

// A node's memory is compared in whole megabytes.
void add_memory_range(std::string_view text, Target& target) {
  if (text.empty()) return;
  const auto comparison = text.substr(0, text.find_first_not_of("<=> "));
  const auto bytes = bytes_in(text.substr(comparison.size()));
  const auto sign = trim(comparison);
  if (!contains(split(">= > = == <= <"), sign) && !sign.empty()) throw Error{"'{}' is not a comparison", sign};
  if (!sign.starts_with('<')) target.with("least_memory", std::to_string(bytes + (sign == ">" ? megabyte : 0)));
  if (sign.starts_with('<') || sign.starts_with('='))
    target.with("most_memory", std::to_string(std::max<std::int64_t>(bytes + (sign == "<" ? 0 : megabyte) - 1, 0)));
}

std::string seconds_in(const std::string& text) {
  if (text.empty()) return "";
  const auto length = parse_maui_duration(text);
  if (!length) throw Error{"'{}' is not a duration; write [[DD:]HH:MM:]SS", text};
  return std::to_string(length->count());
}

void print_windows(const std::vector<BackfillWindow>& windows) {
  if (windows.empty()) fmt::print("no procs available\n");
  for (const auto& [procs, nodes, length] : windows) {
    fmt::print("{:>3} proc{} available {}\n", procs, procs == 1 ? "" : "s",
               length ? fmt::format("for {:>13}", duration(*length)) : "with no timelimit");
  }
  fmt::print("\n");
}

void print_node_windows(const BackfillReport& report, std::int64_t /*now*/) {
  Table table{{20, 5, 6, 7, 7, 16}};
  table.line("            HostName Procs Memory    Disk    Swap   Time Available");
  table.row(words_of("---------- ----- ------ ------- ------- --------------"));
  table.line();
  for (const auto& node : report.nodes) {
    const auto size = [&](std::string_view name) { return std::to_string(in_megabytes(node.configured, name)); };
    for (const auto& window : node.windows) {
      table.row({node.name, std::to_string(window.procs), size("memory"), size("disk"), size("swap"),
                 window.duration ? duration(*window.duration) : "INFINITY"});
    }
    if (!node.windows.empty()) table.line();
  }
  table.print();
}

}  // namespace

int showbf(Arguments& arguments) {
  bool anyone = false;
  bool by_node = false;
  bool verbose = false;
  Named<std::string> given{{"user", ""},     {"group", ""},     {"account", ""}, {"class", ""},      {"qos", ""},
                           {"features", ""}, {"partition", ""}, {"procs", ""},   {"node_count", ""}, {"manager", ""}};
  const auto value = [&](std::string_view name) -> std::string& {
    return std::ranges::find(given, name, &Named<std::string>::value_type::first)->second;
  };
  std::string length;
  std::string memory;
  std::string memory_per_proc;
  arguments.option("-u", value("user"), "For this user's job; by default yours");
  arguments.option("-g", value("group"), "In this group; by default the user's own");
  arguments.flag("-A", anyone, "For no user or group, and so without their limits");
  arguments.option("-a", value("account"), "With this account");
  arguments.option("-c", value("class"), "In this class");
  arguments.option("-q", value("qos"), "With this QOS");
  arguments.option("-f", value("features"), "On nodes with these features, parted by colons");
  arguments.option("-m", memory, "On nodes with so many megabytes: '>=4096', which is the same as 4096, or '=4096'");
  arguments.option("-M", memory_per_proc, "With so many megabytes free for each processor");
  arguments.option("-p", value("partition"), "In this partition");
  arguments.option("--manager", value("manager"),
                   "Under this resource manager; by default the class's, or else the first");
  arguments.option("-r", value("procs"), "Only windows of at least so many processors");
  arguments.option("-n", value("node_count"), "Or nodes");
  arguments.option("-d", length, "Or that last so long: [[DD:]HH:MM:]SS");
  arguments.flag("-S", by_node, "List each node's windows instead");
  arguments.flag("-v", verbose, "Also say what is in the way on each node");
  arguments.about(
      "A job that fits one of these windows delays no reservation, and keeps within the limits of its credentials, so "
      "it can be backfilled at once.",
      {"showbf", "showbf -c debug -r 8 -d 1:00:00"});
  Client client{arguments};
  if (value("user").empty() && !anyone) value("user") = user_name(::geteuid());
  if (value("group").empty() && !anyone) value("group") = group_of(value("user"));

  Target target{"/v1/backfill"};
  for (const auto& [name, text] : given) target.with(name, text);
  add_memory_range(memory, target);
  if (!memory_per_proc.empty()) target.with("memory_per_proc", std::to_string(bytes_in(memory_per_proc)));
  const auto answer =
      client.ask<BackfillReport>(target.with("duration", seconds_in(length)).with_flag("nodes", by_node || verbose));
  if (by_node) return client.show(answer, print_node_windows);
  return client.show(answer, [&](const BackfillReport& report, std::int64_t now) {
    const auto or_else = [&](std::string_view name, const char* all) {
      return value(name).empty() ? all : printable(value(name));
    };
    fmt::print("backfill window (user: '{}' group: '{}' partition: {}) {}\n\n", or_else("user", "[ALL]"),
               or_else("group", anyone ? "[ALL]" : "[NONE]"), or_else("partition", "ALL"), date(now));
    print_windows(report.windows);
    for (const auto& [name, windows] : report.partitions) {
      fmt::print("partition {}:\n", name);
      print_windows(windows);
    }
    for (const auto& node : report.nodes) fmt::print("node {} {}\n", node.name, node.obstacle);
  });
}

}  // namespace lanai::commands
