#include "gridengine/submission.hpp"

#include <cmath>

#include "base/size.hpp"
#include "base/text.hpp"
#include "common/extensions.hpp"
#include "common/unreadable.hpp"
#include "gridengine/gate.hpp"

namespace lanai::gridengine {
namespace {

// Values of JB_restart.
constexpr int restart_set_by_queue = 0;
constexpr int not_restartable = 2;

Amount rounded_up(double amount) {
  return static_cast<Amount>(std::ceil(std::clamp(amount, 0.0, static_cast<double>(largest_size))));
}

// Visits every child, because the element name of a list's entries differs from list to list.
std::string_view context_value(pugi::xml_node element, std::string_view name) {
  for (const auto entry : element.child("JB_context")) {
    if (entry.child_value("VA_variable") == name) return entry.child_value("VA_value");
  }
  return "";
}

std::string swap_look_alikes(std::string_view text, bool escape) {
  using LookAlike = std::pair<std::string_view, std::string_view>;
  std::string result{text};
  for (auto [from, to] : {LookAlike{",", "\u201a"}, {"'", "\u2019"}, {"\"", "\u201d"}}) {
    if (!escape) std::swap(from, to);
    for (auto at = result.find(from); at != std::string::npos; at = result.find(from, at + to.size()))
      result.replace(at, from.size(), to);
  }
  return result;
}

std::vector<TaskGroup> groups_for(Amount slots, std::string_view rule, const Resources& per_slot) {
  const Amount together = rule == "$pe_slots" ? slots : parse_integer(rule).value_or(1);
  if (together < 1 || slots % together != 0)
    throw Error{"its {} slots cannot be divided into {} per host", slots, together};
  TaskGroup group{.count = slots / together, .each = {}, .max_per_node = parse_integer(rule) ? 1 : 0};
  for (const auto& [name, amount] : per_slot)
    group.each.add(name, std::min(amount, largest_size / together) * together);
  return {group};
}

Consumption consumption_of(pugi::xml_node task) {
  Consumption used;
  for (const auto entry : task.child("JAT_scaled_usage_list")) {
    const std::string_view name = entry.child_value("UA_name");
    const Amount amount = rounded_up(entry.child("UA_value").text().as_double());
    if (name == "cpu") used.cpu_time = std::min(Seconds{amount}, forever);
    if (name == "vmem") used.swap = amount;
  }
  return used;
}

}  // namespace

std::string escape_for_context(std::string_view text) { return swap_look_alikes(text, true); }

Submission::Submission(pugi::xml_node element, const Cell& cell)
    : per_slot{{resource::procs, 1}}, max_running_tasks{element.child("JB_ja_task_concurrency").text().as_int()} {
  const std::string_view account = element.child_value("JB_account");
  job.name = element.child_value("JB_job_name");
  job.credentials = {.user = Name{element.child_value("JB_owner")},
                     .group = Name{element.child_value("JB_group")},
                     .account = Name{account == "sge" || account.empty() ? element.child_value("JB_project") : account},
                     .qos = Name{context_value(element, "qos")}};
  job.project = Name{element.child_value("JB_project")};
  job.created = job.submitted = read_time(element.child_value("JB_submission_time")).value_or(Instant{});
  if (const auto start = read_time(element.child_value("JB_execution_time")); start > Instant{})
    job.earliest_start = start;
  const int restart = element.child("JB_restart").text().as_int();
  job.rerunnable = restart != not_restartable;
  leaves_rerun_to_queue = restart == restart_set_by_queue;
  job.comment = swap_look_alikes(context_value(element, comment_variable), false);
  for (const auto entry : element.child("JB_jid_predecessor_list"))
    job.dependencies.push_back({"hold_jid", entry.child_value("JRE_job_number")});
  for (const auto task : element.child("JB_ja_tasks")) used[task.child_value("JAT_task_number")] = consumption_of(task);
  try_read_request(job, [&] { read_request(element, cell); });
}

void Submission::add_consumable(const Consumable& consumable, double amount, Amount slots) {
  if (amount <= 0) return;
  job.request.exclusive = job.request.exclusive || consumable.is_exclusive;
  if (const auto name = consumable.on_hosts; !name.empty())
    (consumable.per_job ? job.request.constraints.edit().generic : per_slot)
        .add(name, rounded_up(consumable.scaled(name, amount)));
  if (const auto name = consumable.in_pool; !name.empty())
    job.request.constraints.edit().generic.add(
        name, rounded_up(consumable.scaled(name, amount) * static_cast<double>(consumable.per_job ? 1 : slots)));
}

// Reads the job's hard resource requests. Stores consumables in `amounts`, and returns the conditions for qselect -l.
Words Submission::read_resources(pugi::xml_node element, const Cell& cell, Amounts& amounts) {
  Words conditions;
  for (const auto entry : element.child("JB_hard_resource_list")) {
    const std::string name = entry.child_value("CE_name");
    const std::string text = entry.child_value("CE_stringval");
    const double amount = entry.child("CE_doubleval").text().as_double();
    const bool is_time =
        (name == "h_rt" || name == "s_rt") && amount > 0 && amount < static_cast<double>(forever.count());
    if (is_time && (name == "h_rt" || !job.walltime)) job.walltime = Seconds{rounded_up(amount)};
    if (name == pass_complex) {
      is_gated = text == element.child_value("JB_job_number");
    } else if (amounts.contains(name)) {
      amounts[name] = amount;
    } else if (is_time) {
      conditions.push_back(
          fmt::format("{}={}", name, cell.round_up_to_time_limit(Seconds{rounded_up(amount)}).count()));
    } else if (cell.load_values.contains(name)) {
      job.unapplied.emplace_back(name);
    } else if (name != slots_complex) {
      conditions.push_back(fmt::format("{}={}", name, text));
    }
  }
  return conditions;
}

// For a range of slots, Grid Engine takes as many as it can get, so use the upper end.
void Submission::read_request(pugi::xml_node element, const Cell& cell) {
  const std::string environment = element.child_value("JB_pe");
  const Amount slots =
      environment.empty() ? 1 : element.child("JB_pe_range").last_child().child("RN_max").text().as_llong();
  if (slots < 1 || slots > max_procs_per_job) throw Error{"it asks for {} slots", slots};
  Amounts amounts;
  for (const auto& [name, consumable] : cell.consumables) amounts[name] = consumable.default_amount;
  const auto conditions = read_resources(element, cell, amounts);
  for (const auto& [name, consumable] : cell.consumables) add_consumable(consumable, amounts[name], slots);
  Words queues;
  for (const auto entry : element.child("JB_hard_queue_list")) queues.emplace_back(entry.child_value("QR_name"));
  qselect_command = {"qselect", "-U", job.credentials.user.str()};
  for (const auto& [flag, value] :
       {std::pair{"-l", join(conditions, ",")}, {"-q", join(queues, ",")}, {"-pe", environment}}) {
    if (!value.empty()) qselect_command.insert(qselect_command.end(), {flag, value});
  }
  const auto rule = cell.allocation_rules.find(environment);
  if (!environment.empty() && rule == cell.allocation_rules.end())
    throw Error{"it names its parallel environment by a pattern, {}", environment};
  job.request.groups = groups_for(slots, environment.empty() ? "$pe_slots" : rule->second, per_slot);
  if (element.child("JB_ar").text().as_int() != 0) job.unapplied.emplace_back("advance reservation");
  apply_extensions(context_value(element, "x"), job);
}

}  // namespace lanai::gridengine
