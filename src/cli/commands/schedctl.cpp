#include <array>

#include "base/error.hpp"
#include "base/text.hpp"
#include "cli/client.hpp"
#include "cli/commands.hpp"
#include "cli/commands/node_layout.hpp"
#include "cli/commands/scheduler_requests.hpp"

namespace lanai::commands {
namespace {

struct ResourceTraceLayout {};

// Prints the nodes in the format of SIMRESOURCETRACEFILE.
void print_text(const Answer<NodeListing>& answer, ResourceTraceLayout /*layout*/) {
  const auto& listing = answer.report;
  for (const auto& node : listing.nodes) {
    const auto size = [&](std::string_view name) { return in_megabytes(node.configured, name); };
    std::vector<std::string> classes;
    for (const auto& [name, used] : node.classes) classes.push_back(fmt::format("{}:{}", name, size("procs")));
    fmt::print("COMPUTENODE {} 0 {} {} {}M {}M {}M {} {} {} 1 {} {} {} {} [DEFAULT] [NONE] [NONE] [NONE] [NONE]\n",
               is_up(node) ? "AVAILABLE" : "DRAINED", as_field(node.name),
               as_field(listing.manager.empty() && node.manager == "base" ? "" : node.manager), size("swap"),
               size("memory"), size("disk"), size("procs"), node.frame, node.slot, as_field(node.opsys),
               as_field(node.arch), as_field(bracketed(node.features)), as_field(bracketed(classes)));
  }
}

}  // namespace

int schedctl(Arguments& arguments) {
  bool stop_at = false;
  bool stop_after = false;
  bool resume = false;
  bool shut_down = false;
  bool list = false;
  bool modify = false;
  bool trace = false;
  bool unapplied = false;
  std::string value;
  arguments.flag("-s", stop_at, "Stop scheduling now, or at iteration VALUE");
  arguments.flag("-S", stop_after, "Stop scheduling after VALUE more iterations; by default one");
  arguments.flag("-r", resume, "Resume scheduling now, or in VALUE seconds");
  arguments.flag("-k", shut_down, "Shut the daemon down");
  arguments.flag("-l", list, "List the parameters, as showconfig does");
  arguments.flag("-m", modify, "Change the parameter in VALUE, as changeparam does");
  arguments.flag("-n", trace, "Print the nodes as a resource trace, for a simulation");
  arguments.flag("-f,-j", unapplied, "Not applied: in Maui, these flags act on a paused simulation");
  arguments.option("VALUE", value, "The argument of -s, -S, -r, -l or -m");
  arguments.about(
      "While scheduling is stopped, jobs are started or cancelled only by commands, and every command prints a "
      "warning. Scheduling stays stopped if the daemon restarts.",
      {"schedctl -s", "schedctl -r", "schedctl -m 'DEFERCOUNT 2'"});
  Client client{arguments};
  const auto number = [&](std::string_view unit, std::int64_t by_default) {
    return value.empty() ? by_default : parse_count(value, unit);
  };
  index_of_only_flag(std::array{stop_at, stop_after, resume, shut_down, list, modify, trace, unapplied},
                     "-s, -S, -r, -k, -l, -m and -n");
  if (unapplied) throw Error{"-f and -j are not applied: they are for a paused simulation of Maui's"};
  if (!value.empty() && (shut_down || trace)) throw Error{"'{}' is one word too many", value};
  if (stop_at) control_scheduler(client, {.action = "stop", .iteration = number("iterations", 0)});
  if (stop_after) control_scheduler(client, {.action = "stop", .iterations = number("iterations", 1)});
  if (resume) control_scheduler(client, {.action = "resume", .seconds = number("seconds", 0)});
  if (shut_down) control_scheduler(client, {"shutdown"});
  if (list) list_parameters(client, "/v1/scheduler/settings", value, false);
  if (modify) change_parameter(client, value);
  if (trace) emit(client.ask<NodeListing>("/v1/scheduler/nodes"), client.format(), ResourceTraceLayout{});
  return 0;
}

}  // namespace lanai::commands
