#include "sched/accounting/statistics.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/size.hpp"
#include "base/text.hpp"
#include "config/config.hpp"
#include "sched/policy/eligible_time.hpp"

namespace lanai {
namespace {

// What Maui writes for a job that has no deadline.
constexpr std::int64_t no_deadline = 2'140'000'000;

std::string each_in_brackets(const std::vector<std::string>& words) {
  return words.empty() ? "" : "[" + join(words, "][") + "]";
}

void add_to_totals(const EndedRun& ended, JobStatistics& totals) {
  const auto& run = ended.run;
  const auto procs = static_cast<double>(run.procs);
  const double length = std::max(seconds_in(ended.at - run.started), 0.0);
  const double walltime = std::max(seconds_in(run.walltime), 1.0);
  const double wait = seconds_in(run.notes->eligible_time);
  const double expansion = (wait + length) / walltime;
  ++totals.jobs;
  totals.successes += ended.was_removed() ? 0 : 1;
  totals.requested += procs * walltime;
  totals.dedicated += procs * length;
  totals.used += seconds_in(run.used.cpu_time.value_or(Seconds{}));
  totals.wait += wait;
  totals.longest_wait = std::max(totals.longest_wait, wait);
  totals.expansion += expansion;
  totals.largest_expansion = std::max(totals.largest_expansion, expansion);
  totals.accuracy += std::min(length / walltime, 1.0);
  totals.bypasses += run.notes->bypasses;
  totals.most_bypasses = std::max(totals.most_bypasses, run.notes->bypasses);
}

}  // namespace

RunNotes notes_on(const Job& job, const JobRecord* record, Flags granted, const Inventory& inventory) {
  const auto& request = job.request;
  const auto* start = record != nullptr && record->start ? &*record->start : nullptr;
  const auto& allocation = job.allocation.empty() && start != nullptr ? start->allocation : job.allocation;
  RunNotes notes{.nodes_asked = request.node_count(),
                 .procs_asked = job.procs(),
                 .disk = request.total(resource::disk, job.procs()),
                 .swap = request.total(resource::swap, job.procs()),
                 .arch = request.arch,
                 .opsys = request.opsys,
                 .partition = inventory.partition_of(allocation),
                 .reservation = request.reservation,
                 .earliest_start = job.earliest_start.value_or(Instant{}),
                 .eligible_time = job.started ? eligible_time_of(job, record).at(*job.started) : Seconds{},
                 .bypasses = record != nullptr ? record->bypasses : 0};
  for (const auto& share : allocation) notes.hosts.append(notes.hosts.empty() ? "" : ":").append(share.node.view());
  if (!request.groups.empty()) {
    const auto& last = request.groups.back();
    notes.procs_per_node = last.by_node && last.each.procs() > 1 ? last.each.procs() : 0;
    for (const auto feature : last.features) notes.features += fmt::format("[{}]", feature.view());
  }
  granted.add(request.flags);
  if (job.rerunnable) granted.add(Flag::restartable);
  auto flags = names_of(granted);
  if (start != nullptr && start->backfilled) flags.insert(flags.begin(), "BACKFILL");
  notes.flags = each_in_brackets(flags);
  return notes;
}

std::string statistics_line(const EndedRun& ended, std::string_view manager) {
  const auto& run = ended.run;
  const auto& notes = *run.notes;
  const auto& who = run.credentials;
  const Amount tasks = notes.procs_asked > 0 ? notes.procs_asked : run.procs;
  const auto each_task = [&](Amount bytes) { return bytes / std::max<Amount>(tasks, 1) / megabyte; };
  const auto field = [](Name name) { return as_field(name.view()); };
  const auto identity = fmt::format(
      "{:<20} {:>3} {:>3} {:>8} {:>9} {:>7} {:>9} {:>11}", as_field(cut(ended.id, ".").first), notes.nodes_asked, tasks,
      field(who.user), field(who.group), run.walltime.count(), ended.was_removed() ? "Removed" : "Completed",
      who.queue.empty() ? "[NONE]" : "[" + field(who.queue) + ":1]");
  const auto times = fmt::format("{0} {1} {1} {2}", to_epoch(run.submitted), to_epoch(run.started), to_epoch(ended.at));
  const auto nodes = fmt::format("   [NONE] {:>6} {:>6} >=    0M >=      0M {:>10}", field(notes.arch),
                                 field(notes.opsys), as_field(notes.features));
  const auto grants =
      fmt::format("{} {:>3} {:>4} {}:{} {} {:>9}          [NONE] [NONE]", to_epoch(run.started - notes.eligible_time),
                  tasks, notes.procs_per_node, as_field(run.asked_qos.view(), ":"), field(who.qos),
                  as_field(notes.flags), field(who.account));
  const auto use =
      fmt::format("{:>3} {:>7.2f} {:>9} {:>6} {:>6}M {:>6}M {:>6}M {:>9} {}", notes.bypasses,
                  seconds_in(run.used.cpu_time.value_or(Seconds{})),
                  field(notes.partition.empty() ? default_name : notes.partition), 1, each_task(run.memory),
                  each_task(notes.disk), each_task(notes.swap), to_epoch(notes.earliest_start), no_deadline);
  return fmt::format("{} {} {} {} {} {} {} [NONE] {} [DEFAULT] [NONE] [NONE]", identity, times, nodes, grants, use,
                     as_field(notes.hosts), as_field(manager), field(notes.reservation));
}

void count_ended(std::span<const EndedRun> runs, const Config& config, const SchedulerState& state, Instant now,
                 StateUpdate& changes) {
  for (const auto& ended : runs) {
    if (ended.at <= state.controls.took_over) continue;
    const auto counted_until = ended.run.counted_until;
    if (!counted_until)
      changes.lines.push_back({now, statistics_line(ended, config.managers[config.manager_of(ended.id)].name)});
    for (const auto kind : credential_kinds) {
      const auto who = ended.run.credentials[kind];
      if (who.name.empty()) continue;
      const auto stored = state.job_statistics.find(who);
      const auto so_far = stored != state.job_statistics.end() ? stored->second : JobStatistics{};
      auto& totals = changes.job_statistics.try_emplace(who, so_far).first->second;
      if (counted_until) {
        totals.dedicated += static_cast<double>(ended.run.procs) * std::max(seconds_in(ended.at - *counted_until), 0.0);
      } else {
        add_to_totals(ended, totals);
      }
    }
  }
  if (state.controls.counted_since == Instant{}) changes.controls.emplace(state.controls).counted_since = now;
}

StateUpdate clear_statistics(const SchedulerState& state, Instant now) {
  StateUpdate changes;
  changes.controls.emplace(state.controls).counted_since = now;
  for (const auto& [who, totals] : state.job_statistics) changes.job_statistics.emplace(who, JobStatistics{});
  return changes;
}

}  // namespace lanai
