// diagnose -j, -q, -p, -r and -s.
#include <cmath>
#include <map>

#include "base/error.hpp"
#include "base/text.hpp"
#include "cli/commands/diagnose.hpp"
#include "cli/layout.hpp"
#include "protocol/policy_report.hpp"

namespace lanai::commands {
namespace {

std::vector<std::string> job_row(const JobDetail& job, std::int64_t now) {
  const auto part = job.request.empty() ? RequestPart{} : job.request.back();
  const auto each_proc = [&](std::string_view size) {
    return fmt::format(">={}",
                       in_megabytes(part.each, size) / std::max<std::int64_t>(value_named(part.each, "procs"), 1));
  };
  return {std::string{short_id(job)},
          job.maui_state,
          is_active(job) ? std::string{abridged(job.partition, 3)} : "ALL",
          std::to_string(job.procs),
          std::string{abridged(job.qos, 3)},
          duration(job.walltime),
          job.nodes.empty() ? "0" : "1",
          std::to_string(job.procs),
          job.user,
          job.group,
          job.account.empty() ? "-" : job.account,
          duration(now - job.submitted),
          "",
          job.opsys,
          job.arch,
          each_proc("memory"),
          each_proc("disk"),
          "NC0",
          job.queue.empty() ? "" : "[" + job.queue + ":1]",
          bracketed(part.features)};
}

void print_obstacles(const JobDetail& job) {
  const auto id = short_id(job);
  if (job.message.starts_with("violates")) {
    fmt::print("job {} {}\n", id, job.message);
  } else if (!job.holds.empty()) {
    fmt::print("job {:<20} has the following hold(s) in place:  {}  ({})\n", id, holds_in_words(job), job.message);
  } else if (job.maui_state != "Idle") {
    fmt::print("job {:<20} has non-idle expected state (expected state: {})  ({})\n", id, job.maui_state, job.message);
  } else {
    fmt::print("job {:<20} is blocked: {}\n", id, job.message);
  }
}

// Maui's, where it has one.
std::string heading_for(const std::string& word, bool is_component) {
  static const std::map<std::string_view, std::string_view> known{
      {"SERVICE", "Serv"},      {"TARGET", "Targ"},     {"FS", "FS"},         {"ACCOUNT", "Accnt"},
      {"QOS", "QOS"},           {"QUEUETIME", "QTime"}, {"XFACTOR", "XFctr"}, {"BYPASS", "Bypas"},
      {"SPVIOLATION", "SPVio"}, {"PS", "PS"},           {"PE", "PE"},         {"WALLTIME", "WTime"}};
  auto name = std::string_view{word};
  for (const std::string_view prefix : {"FS", "TARGET", "USAGE"})
    name.remove_prefix(!is_component && name.starts_with(prefix) ? prefix.size() : 0);
  const auto found = known.find(name);
  return found != known.end() ? std::string{found->second} : std::string{name.substr(0, 1)} + lower(name.substr(1));
}

// Each component is COMPONENT(FACTOR:FACTOR), with every figure as wide as the widest of its column.
class PriorityTable {
 public:
  explicit PriorityTable(const std::vector<PriorityComponent>& components) : components_{components} {}

  void add(std::string label, std::string priority, const auto& of_component, const auto& of_factor) {
    std::vector<std::string> cells{std::move(label), std::move(priority)};
    for (const auto& component : components_) {
      cells.push_back(of_component(component));
      for (const auto& factor : component.factors) cells.push_back(of_factor(component, factor));
    }
    widths_.resize(cells.size(), 5);
    for (std::size_t place = 0; place < cells.size(); ++place)
      widths_[place] = std::max(widths_[place], cells[place].size());
    rows_.push_back(std::move(cells));
  }
  void add_gap() { rows_.emplace_back(); }

  void print() const {
    for (const auto& cells : rows_) fmt::print("{}\n", cells.empty() ? "" : text_of(cells));
  }

 private:
  [[nodiscard]] std::string text_of(const std::vector<std::string>& cells) const {
    auto text = fmt::format("{:<{}} {:>{}}", cells[0], widths_[0], cells[1], widths_[1]);
    std::size_t place = 2;
    const auto next = [&] {
      ++place;
      return fmt::format("{:>{}}", cells[place - 1], widths_[place - 1]);
    };
    for (const auto& component : components_) {
      text += " " + next();
      for (const auto& factor : component.factors) text += (&factor == component.factors.data() ? "(" : ":") + next();
      text += ')';
    }
    return text;
  }

  const std::vector<PriorityComponent>& components_;
  std::vector<std::size_t> widths_{20, 12};
  std::vector<std::vector<std::string>> rows_;
};

double magnitude_of(const JobPriority& job) {
  double sum = 0;
  for (const auto& [name, value] : job.components) sum += std::abs(value);
  return sum;
}

void add_jobs_to(PriorityTable& table, const PriorityReport& report, bool blocked) {
  for (const auto& job : report.jobs) {
    if (job.blocked != blocked) continue;
    table.add(
        std::string{short_id(job.id)}, fmt::format("{}{}", job.priority, job.system_priority ? '*' : ' '),
        [&](const auto& component) {
          return decimals(percent(std::abs(value_named(job.components, component.name)), magnitude_of(job)), 1);
        },
        [&](const auto&, const auto& factor) { return decimals(value_named(job.factors, factor.first), 1); });
  }
}

void add_contributions(PriorityTable& table, const PriorityReport& report) {
  std::map<std::string, double> sums;
  double whole = 0;
  for (const auto& job : report.jobs) {
    if (job.blocked) continue;
    whole += magnitude_of(job);
    for (const auto* parts : {&job.components, &job.factors}) {
      for (const auto& [name, value] : *parts) sums[name] += std::abs(value);
    }
  }
  table.add(
      "Percent Contribution", "-------- ",
      [&](const auto& component) { return decimals(percent(sums[component.name], whole), 1); },
      [&](const auto& component, const auto& factor) {
        double all = 0;
        for (const auto& [name, weight] : component.factors) all += sums[name];
        return decimals(percent(sums[component.name], whole) * ratio(sums[factor.first], all), 1);
      });
}

void print_priorities(const PriorityReport& report, const std::string& partition, bool verbose) {
  if (report.jobs.empty() || (!verbose && std::ranges::all_of(report.jobs, &JobPriority::blocked))) {
    fmt::print("no idle jobs in queue\n\n");
    return;
  }
  fmt::print("diagnosing job priority information (partition: {})\n\n",
             partition.empty() ? "ALL" : printable(partition));
  PriorityTable table{report.components};
  const auto add_headings = [&](const char* label) {
    table.add(
        label, "PRIORITY*", [](const auto& component) { return heading_for(component.name, true); },
        [](const auto&, const auto& factor) { return heading_for(factor.first, false); });
  };
  add_headings("Job");
  table.add(
      fmt::format("{:>20}", "Weights"), "-------- ",
      [](const auto& component) { return std::to_string(component.weight); },
      [](const auto&, const auto& factor) { return std::to_string(factor.second); });
  table.add_gap();
  add_jobs_to(table, report, false);
  table.add_gap();
  add_contributions(table, report);
  table.add_gap();
  if (verbose && std::ranges::any_of(report.jobs, &JobPriority::blocked)) {
    add_headings("Blocked job");
    add_jobs_to(table, report, true);
    table.add_gap();
  }
  table.print();
  fmt::print("* indicates system prio set on job\n");
  for (const auto& job : report.jobs) {
    if (job.system_priority && (verbose || !job.blocked))
      fmt::print("  job {}: setspri {}{}\n", short_id(job.id), job.relative ? "-r " : "", *job.system_priority);
  }
  fmt::print("\n");
}

void add_rules(const ReservationDetail& each, Table& table) {
  const bool is_job = each.reservation.kind == "job";
  const auto own = fmt::format("{}=={}", is_job ? "JOB" : "RES", each.name);
  const auto spaced = [](const std::vector<std::string>& words) { return words.empty() ? "" : join(words, " ") + " "; };
  if (!each.flags.empty()) table.line("    Flags: " + join(each.flags, " "));
  table.line(fmt::format("    ACL: {}= {}", own, spaced(each.access)));
  table.line(fmt::format("    CL:  {} {}", own, spaced(each.credentials)));
  if (is_job) return;
  table.line("    Task Resources: " + (each.task.empty() ? "PROCS: [ALL]" : resources_in_words(each.task)));
  table.line(fmt::format("    Attributes (HostList='{}')", join(each.hosts, " ")));
  table.line("    Source: " + each.reservation.source);
}

void print_reservations(const ReservationDetails& all, std::int64_t now) {
  fmt::print("Diagnosing Reservations\n");
  Table table{{-26, 4, 3, 11, 11, 12, 4, 4, 4}};
  table.row(words_of("ResID Type Par StartTime EndTime Duration Node Task Proc"));
  table.row(words_of("----- ---- --- --------- ------- -------- ---- ---- ----"));
  std::int64_t active = 0;
  for (const auto& each : all.reservations) {
    const auto& it = each.reservation;
    std::int64_t tasks = 0;
    for (const auto& [node, count] : it.tasks) tasks += count;
    // As in Maui, the sum is of running jobs alone.
    if (it.job_state == "Running" || it.job_state == "Starting") active += it.procs;
    table.row({it.id, it.kind == "job" ? "Job" : "User",
               std::string{abridged(each.partition.empty() ? "ALL" : each.partition, 3)}, duration(it.start - now),
               time_until(it.end, now), time_until(it.end, it.start), std::to_string(it.tasks.size()),
               std::to_string(tasks), std::to_string(it.procs)});
    add_rules(each, table);
  }
  table.print();
  fmt::print("\nActive Reserved Processors: {}\n\n", active);
}

int show_reservations(const Diagnosis& asked, bool only_standing) {
  auto answer = asked.client.ask<ReservationDetails>("/v1/reservations/rules");
  const auto& id = asked.subject;
  std::erase_if(answer.report.reservations, [&](const ReservationDetail& each) {
    const auto& it = each.reservation;
    return (only_standing && it.kind != "standing") || (!id.empty() && !is_called(it, id));
  });
  if (!id.empty() && answer.report.reservations.empty()) throw Error{"cannot locate reservation '{}'", id};
  return asked.client.show(answer, print_reservations);
}

}  // namespace

int diagnose_jobs(const Diagnosis& asked) {
  const auto answer = asked.client.ask<JobDetails>(Target{"/v1/job-details"}.with("job", asked.subject));
  return asked.client.show(answer, [&](const JobDetails& details, std::int64_t now) {
    Table table{{-18, 8, 3, 4, 3, 11, 1, 4, 8, 8, 8, 11, 8, 6, 6, 6, 6, 6, 11, -8}};
    table.row(
        words_of("Name State Par Proc QOS WCLimit R Min User Group Account QueuedTime Network Opsys Arch Mem Disk "
                 "Procs Class Features"));
    table.line();
    for (const auto& job : details.jobs) {
      table.row(job_row(job, now));
      if (asked.verbose && !job.message.empty()) table.line("  " + job.message);
    }
    table.print();
    fmt::print("\n\nTotal Jobs: {}  Active Jobs: {}\n\n", details.jobs.size(),
               std::ranges::count_if(details.jobs, is_active));
  });
}

int diagnose_queue(const Diagnosis& asked) {
  const auto level = asked.level.empty() ? "SOFT" : upper(asked.level);
  if (level != "SOFT" && level != "HARD" && level != "OFF")
    throw Error{"'{}' is not a level; they are SOFT, HARD and OFF", asked.level};
  auto answer = asked.client.ask<JobDetails>(Target{"/v1/job-details"}.with("lists", "idle,blocked"));
  std::erase_if(answer.report.jobs, [&](const JobDetail& job) {
    const bool is_eligible = job.state == "idle" || job.state == "reserved";
    if (!job.message.starts_with("violates") || !job.holds.empty()) return is_eligible;
    return level == "OFF" || (level == "HARD" && is_eligible);
  });
  return asked.client.show(answer, [&](const JobDetails& details, auto) {
    fmt::print("Diagnosing blocked jobs (policylevel {}  partition ALL)\n\n", level);
    std::ranges::for_each(details.jobs, print_obstacles);
    fmt::print("\n");
  });
}

int diagnose_priorities(const Diagnosis& asked) {
  return asked.client.show(
      asked.client.ask<PriorityReport>(Target{"/v1/priorities"}.with("partition", asked.partition)),
      [&](const PriorityReport& report, auto) { print_priorities(report, asked.partition, asked.verbose); });
}

int diagnose_reservations(const Diagnosis& asked) { return show_reservations(asked, false); }

int diagnose_standing(const Diagnosis& asked) { return show_reservations(asked, true); }

}  // namespace lanai::commands
