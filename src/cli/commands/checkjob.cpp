#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <utility>

#include "base/error.hpp"
#include "base/pattern.hpp"
#include "base/size.hpp"
#include "base/text.hpp"
#include "cli/client.hpp"
#include "cli/commands.hpp"
#include "cli/commands/host_layout.hpp"
#include "cli/commands/moab_xml.hpp"
#include "cli/layout.hpp"

namespace lanai::commands {
namespace {

std::int64_t amount(const RequestPart& part, std::string_view resource) { return value_named(part.each, resource); }

// The processors in each of the part's tasks. Maui counts every processor as a task, so the output scales by this.
std::int64_t procs_each(const RequestPart& part) { return std::max<std::int64_t>(amount(part, "procs"), 1); }

std::string_view partition_of(const JobDetail& job) {
  return job.partition.empty() ? "DEFAULT" : std::string_view{job.partition};
}

std::string flags(const JobDetail& job, std::string_view separator) {
  return std::string{or_none(join(flag_words(job), separator))};
}

// Escapes semicolons: a user chooses the job's account name, and must not be able to forge a field with it.
std::string attribute_value(std::string_view text) { return escape_characters(or_none(text), ";"); }

void print_attribute_list(const JobDetail& job) {
  std::int64_t nodes = 0;
  for (const auto& part : job.request) nodes += part.node_count;
  fmt::print(
      "\n\nNAME={};STATE={};UNAME={};GNAME={};ACCOUNT={};RCLASS={};WCLIMIT={};QUEUETIME={};STARTTIME={};TASKS={};"
      "NODES={};RFEATURES={};FLAGS={};\n\n",
      short_id(job), job.maui_state, attribute_value(job.user), attribute_value(job.group),
      attribute_value(job.account), attribute_value(job.queue), job.walltime, job.submitted,
      job.state == "reserved" ? 0 : job.start.value_or(0), job.procs, nodes,
      attribute_value(bracketed(job.request.empty() ? std::vector<std::string>{} : job.request.front().features)),
      flags(job, ";"));
}

void print_times(const JobDetail& job, std::int64_t now) {
  const bool has_started = job.start && job.state != "reserved";
  const auto start = has_started ? job.start.value_or(now) : now;
  if (job.state != "finished") fmt::print("WallTime: {} of {}\n", duration(now - start), duration(job.walltime));
  fmt::print("SubmitTime: {}\n  (Time Queued  Total: {}  Eligible: {})\n\n", date(job.submitted),
             duration(std::max<std::int64_t>(start - job.submitted, job.eligible)), duration(job.eligible));
  if (has_started) fmt::print("StartTime: {}\n", date(start));
}

void print_part(const JobDetail& job, std::size_t number, bool verbose) {
  const auto& part = job.request[number];
  const auto procs = procs_each(part);
  const auto size = [&](std::string_view resource) { return format_size(amount(part, resource) / procs); };
  fmt::print("\nReq[{}]  TaskCount: {}  Partition: {}\n", number, part.tasks * procs,
             is_active(job) ? partition_of(job) : "ALL");
  fmt::print("Network: [NONE]  Memory >= {}  Disk >= {}  Swap >= {}\n", size("memory"), size("disk"), size("swap"));
  fmt::print("Opsys: {}  Arch: {}  Features: {}\n", or_none(job.opsys), or_none(job.arch), bracketed(part.features));
  std::string sizes;
  for (const auto& [resource, label] : {std::pair{"memory", "MEM"}, {"swap", "SWAP"}, {"disk", "DISK"}}) {
    if (amount(part, resource) > 0) sizes += fmt::format("  {}: {}", label, size(resource));
  }
  if (verbose || !sizes.empty()) fmt::print("Dedicated Resources Per Task: PROCS: 1{}\n", sizes);
  if (const auto gpus = amount(part, "gpus"); gpus > 0) fmt::print("GPUs: {}\n", gpus * part.tasks);
  if (!verbose && part.node_count == 1) fmt::print("NodeCount: 1\n");
  if (!verbose) return;
  fmt::print("NodeAccess: {}\n", job.exclusive ? "SINGLEJOB" : "SHARED");
  if (part.node_count > 0) fmt::print("TasksPerNode: {}  NodeCount: {}\n", procs, part.node_count);
}

// Prints the processors on each host, and then for each host that has vnodes, the processors on those.
void print_nodes(std::string_view adjective, const JobDetail& job) {
  constexpr std::size_t per_line = 4;
  const HostNames host_names{job.hosts};
  const auto hosts = host_names.sum(job.nodes);
  fmt::print("{} Nodes:\n", adjective);
  for (std::size_t place = 0; place < hosts.size(); ++place) {
    const bool ends_line = (place + 1) % per_line == 0 || place + 1 == hosts.size();
    fmt::print("[{}:{}]{}", hosts[place].first, hosts[place].second, ends_line ? "\n" : "");
  }
  std::map<std::string_view, std::string> vnodes;  // by host
  for (const auto& [node, procs] : job.nodes) {
    if (host_names.is_vnode(node)) vnodes[host_names.of(node)] += fmt::format("[{}:{}]", node, procs);
  }
  if (!vnodes.empty()) fmt::print("{} Vnodes:\n", adjective);
  for (const auto& [host, procs] : hosts) {
    if (vnodes.contains(host)) fmt::print("  {}: {}\n", host, vnodes[host]);
  }
}

void print_host_list(const JobDetail& job) {
  std::string hosts;
  for (const auto& part : job.request) {
    if (!part.host.empty()) hosts += fmt::format("[{}:{}]", part.host, part.tasks * procs_each(part));
  }
  if (!hosts.empty()) fmt::print("HostList: \n  {}\n", hosts);
}

void print_holds(const JobDetail& job) {
  const bool deferred = has_hold(job, "defer");
  if (deferred) fmt::print("job is deferred.  Reason:  {}  ({})\n", job.reason.value_or(""), job.message);
  if (!job.holds.empty()) {
    fmt::print("Holds:    ");
    for (const auto& hold : job.holds) fmt::print("{}{}  ", upper(hold.substr(0, 1)), hold.substr(1));
    fmt::print("{}\n", job.reason ? fmt::format("(hold reason:  {})", *job.reason) : "");
  }
  if (job.reason && !deferred) fmt::print("Messages:  {}\n", job.message);
}

void print_wait_reason(const JobDetail& job) {
  if (is_active(job) || job.state == "finished") return;
  if (job.state == "idle" || job.state == "reserved") {
    fmt::print("job cannot run in partition {} ({})\n", partition_of(job), job.message);
    return;
  }
  auto cause = job.maui_state == "Idle" ? job.message : fmt::format("non-idle state '{}'", job.maui_state);
  if (!job.holds.empty()) cause = "job hold active";
  fmt::print("cannot select job {} for partition DEFAULT ({})\n", short_id(job), cause);
}

// The paragraph is wrapped on a terminal, and otherwise kept on one line for grep.
void print_why(std::string_view text) {
  const auto paragraph = fmt::format("Why: {}", text);
  fmt::print("{}\n\n", ::isatty(STDOUT_FILENO) != 0 ? wrap_text(paragraph, "     ") : paragraph);
}

void print_job(const JobDetail& job, std::int64_t now, bool verbose) {
  fmt::print("\n\nchecking job {}{}\n\n", short_id(job), verbose ? fmt::format(" (RM job '{}')", job.id) : "");
  fmt::print("State: {}{}\n", job.maui_state, has_hold(job, "defer") ? "  EState: Deferred" : "");
  fmt::print("Creds:  user:{}  group:{}{}  class:{}  qos:{}\n", or_none(job.user), or_none(job.group),
             job.account.empty() ? "" : "  account:" + job.account, or_none(job.queue), job.qos);
  print_times(job, now);
  fmt::print("Total Tasks: {}\n", job.procs);
  for (std::size_t number = 0; number < job.request.size(); ++number) print_part(job, number, verbose);
  if (is_active(job)) print_nodes("Allocated", job);
  if (verbose && job.state == "reserved") print_nodes("Reserved", job);
  fmt::print("\n\nIWD: [NONE]  Executable:  [NONE]\nBypass: {}  StartCount: {}\nPartitionMask: {}\nFlags:       {}\n",
             job.bypass_count, job.start_count, job.partition_mask.empty() ? "[ALL]" : bracketed(job.partition_mask),
             flags(job, " "));
  print_host_list(job);
  fmt::print("\n");
  if (job.start && job.state != "finished" && job.state != "suspended") {
    fmt::print("Reservation '{}' ({} -> {}  Duration: {})\n", short_id(job), duration(*job.start - now),
               duration(*job.start + job.walltime - now), duration(job.walltime));
  }
  print_prediction(job.expected_run, job.expected_start, now);
  print_start_range(job.start_range, now);
  print_holds(job);
  fmt::print("PE:  {:.2f}  StartPriority:  {}\n", job.processor_equivalents, job.priority);
  print_wait_reason(job);
  if (!job.node_findings.empty()) fmt::print("\nDetailed Node Availability Information:\n\n");
  for (const auto& [node, finding] : job.node_findings) fmt::print("{:<24} {}\n", node, finding);
  fmt::print("\n");
  if (!job.why.empty()) print_why(job.why);
}

struct JobLayout {
  bool verbose = false;
};

void print_text(const Answer<JobDetail>& answer, JobLayout layout) {
  print_job(answer.report, answer.answer_context.now, layout.verbose);
}

void print_text(const Answer<JobDetails>& answer, JobLayout layout) {
  for (const auto& job : answer.report.jobs) print_job(job, answer.answer_context.now, layout.verbose);
}

void write_xml(XmlElement data, const Answer<JobDetail>& answer, JobLayout /*layout*/) {
  const auto job = add_job_detail_element(data, answer.report, answer.answer_context.now);
  for (const auto& [node, finding] : answer.report.node_findings) add_finding_element(job, node, finding);
}

void write_xml(XmlElement data, const Answer<JobDetails>& answer, JobLayout /*layout*/) {
  for (const auto& job : answer.report.jobs) add_job_detail_element(data, job, answer.answer_context.now);
}

// The layout of checkjob -A.
struct AttributeListLayout {};

void print_text(const Answer<JobDetail>& answer, AttributeListLayout /*layout*/) {
  print_attribute_list(answer.report);
}

void print_text(const Answer<JobDetails>& answer, AttributeListLayout /*layout*/) {
  std::ranges::for_each(answer.report.jobs, print_attribute_list);
}

std::vector<std::string> nodes_reserved_by(const std::string& id, Client& client) {
  std::vector<std::string> nodes;
  for (const auto& each : client.ask<ReservationReport>("/v1/reservations").report.reservations) {
    if (!has_id_or_name(each, id)) continue;
    for (const auto& [node, tasks] : each.tasks) nodes.push_back(node);
  }
  if (nodes.empty()) throw Error{"cannot locate reservation '{}'", id};
  return nodes;
}

// Keeps only these nodes, and the vnodes of these hosts, in the job's node_findings. Throws Error, naming `what`, if
// none of them was there.
void restrict_findings_to(JobDetail& job, const std::vector<std::string>& nodes, const std::string& what) {
  if (job.node_findings.empty()) return;
  const HostNames hosts{job.hosts};
  std::erase_if(job.node_findings, [&](const auto& finding) {
    return std::ranges::none_of(nodes, [&](const std::string& node) {
      return same_host(node, finding.first) || same_host(node, hosts.of(finding.first));
    });
  });
  if (job.node_findings.empty())
    throw Error{"cannot locate {} among the nodes that job {} could have", what, short_id(job)};
}

}  // namespace

int checkjob(Arguments& arguments) {
  std::string id;
  std::string node;
  std::string reservation;
  std::string level;
  JobLayout layout;
  bool as_attribute_list = false;
  arguments.option("JOB", id, "The job's id, with or without its server, or ALL", Arguments::Need::required);
  arguments.flag("-v", layout.verbose, "Also say for each node why the job can or cannot run there");
  arguments.option("-n", node, "Say why the job can or cannot run on this node");
  arguments.option("-r", reservation, "Say why the job can or cannot run on each node of this reservation");
  arguments.option("-l", level, "Accepted and ignored: both soft and hard limits are always checked");
  arguments.flag("-A", as_attribute_list, "Print one line of NAME=value; pairs");
  arguments.about(
      "The last paragraph of the output says why the job waits, with the numbers, the line of maui.cfg that is "
      "responsible, and what would let the job run. Users may check only their own jobs. ALL shows every unfinished "
      "job that the caller may check, without that paragraph and without the nodes of -v. -A has no XML form.",
      {"checkjob 38", "checkjob -v '12[3]'", "checkjob -n node07 38", "checkjob --xml ALL"});
  Client client{arguments, MoabFlags::yes};

  if (!level.empty())
    fmt::print(stderr, "WARNING:  -l changes nothing: checkjob names the limit that is in the way, soft or hard\n");

  const auto show = [&](const auto& report) {
    as_attribute_list ? emit(report, client.format(), AttributeListLayout{}) : emit(report, client.format(), layout);
  };
  if (upper(id) == "ALL") {
    require_absent(node + reservation, "-n or -r", "ALL");
    show(client.ask<JobDetails>("/v1/job-details/permitted"));
    return 0;
  }
  auto answer = client.ask<JobDetail>(
      ApiPath{"/v1/jobs/", id}.with_flag("nodes", layout.verbose || !node.empty() || !reservation.empty()));
  if (!node.empty()) restrict_findings_to(answer.report, {node}, "node '" + node + "'");
  if (!reservation.empty())
    restrict_findings_to(answer.report, nodes_reserved_by(reservation, client), "reservation '" + reservation + "'");
  show(answer);
  return 0;
}

}  // namespace lanai::commands
