#include "storage/history/job_event_recorder.hpp"

#include <fmt/core.h>

#include "base/text.hpp"
#include "explain/standing.hpp"
#include "explain/wording/interventions.hpp"
#include "explain/wording/pending_reason.hpp"
#include "explain/wording/phrases.hpp"
#include "storage/history/past_job.hpp"

namespace lanai::history {
namespace {

constexpr std::string_view known_columns = "number, created, started, user, class, qos, procs, walltime, phase";

auto columns_of(auto& known) {
  auto& terms = known.terms;
  return std::tie(known.number, known.created, known.started, known.user, terms.queue, terms.qos, terms.procs,
                  terms.walltime, known.phase);
}

std::vector<std::string_view> names_of_nodes(const Allocation& allocation) {
  std::vector<std::string_view> nodes;
  nodes.reserve(allocation.size());
  for (const auto& share : allocation) nodes.push_back(share.node.view());
  return nodes;
}

std::string request_in_words(Amount procs, Seconds walltime, std::string_view queue) {
  return fmt::format("{} for {}{}{}", counted(procs, "processor"), format_duration(walltime),
                     queue.empty() ? "" : " in class ", queue);
}

Event start_event(Instant submitted, Instant started, std::vector<std::string_view> nodes, bool backfilled) {
  return {.at = started,
          .kind = "started",
          .text = fmt::format("on {}{}, {} after its submission", some_nodes(nodes), backfilled ? " as backfill" : "",
                              format_duration(std::max(started - submitted, Seconds{0}))),
          .nodes = std::move(nodes)};
}

// For a job that is over without a record of a run.
Event exit_event(Instant at, bool has_run, const std::string& grounds) {
  if (has_run && grounds.empty()) return {.at = at, .kind = "finished", .text = "while it was not watched"};
  return {.at = at, .kind = "removed", .text = "from the queue" + (grounds.empty() ? "" : ", " + grounds)};
}

// "deferred (NoResources): ..." follows the event's own word.
std::string restraint_of(const View& view, JobIndex index) {
  const auto text = brief(view, index);
  const auto [first, rest] = cut(text, " ");
  return first == "deferred" || first == "held" ? std::string{rest} : text;
}

// Why the scheduler did one of those things, or `otherwise` if it was somebody else.
std::string grounds_for(const View& view, JobIndex index, std::initializer_list<JobAction> acts,
                        std::string otherwise) {
  const auto* last = view.intervention(index);
  const bool is_ours = last != nullptr && last->progress != Intervention::Progress::failed &&
                       std::ranges::count(acts, last->act) > 0 &&
                       (last->act == JobAction::cancel || last->start_count + 1 >= view.job(index).start_count);
  return is_ours ? grounds_of(*last) : std::move(otherwise);
}

}  // namespace

JobEventRecorder::JobEventRecorder(const sqlite::Database& database)
    : events_{database},
      usage_{database},
      find_{database, fmt::format("SELECT {} FROM jobs WHERE short_id = ?1 AND id = ?2 AND ?3 IN (created, submitted) "
                                  "ORDER BY number DESC",
                                  known_columns)},
      insert_{database,
              "INSERT INTO jobs (short_id, id, created, submitted, name, user, group_name, account, project, class, "
              "qos, procs, walltime) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) RETURNING number"},
      update_{
          database,
          "UPDATE jobs SET (class, qos, procs, walltime, phase, started, closed, remark) = (?, ?, ?, ?, ?, ?, ?, ?) "
          "WHERE number = ?"},
      names_{database, "SELECT name, project FROM jobs WHERE number = ?"} {
  sqlite::Statement rows{database, fmt::format("SELECT id, {} FROM jobs WHERE closed IS NULL", known_columns)};
  std::string id;
  for (Known known; std::apply([&](auto&... each) { return rows.read(id, each...); }, columns_of(known));)
    known_[id] = known;
}

void JobEventRecorder::note_listed(const View& view) {
  ++views_;
  finished_.clear();
  for (JobIndex index = 0; index < view.cluster().jobs().size(); ++index) {
    const auto& job = view.job(index);
    if (job.state == JobState::array_parent) continue;
    auto& known = find_or_add(view, index);
    known.seen_in = views_;
    if (job.state != JobState::finished) {
      note_changes(view, index, known);
    } else if (known.phase != Phase::over) {
      finished_.push_back(index);
    }
  }
}

void JobEventRecorder::note_run(RunRecord run) {
  const auto listed = known_.find(run.job);
  const bool is_listed = listed != known_.end() && listed->second.created <= run.ended;
  auto unlisted = is_listed ? Known{} : find_or_add(run);
  auto& known = is_listed ? listed->second : unlisted;
  if (run.name.empty()) {
    names_.bind(known.number);
    names_.read_one(run.name, run.project);
  }
  if (!usage_.add(run) || run.was_requeued()) return;
  if (std::exchange(known.started, run.started) != run.started)
    tell(run.job, known, start_event(run.submitted, run.started, split(run.nodes), false));
  close(run.job, known,
        {.at = run.ended,
         .kind = run.outcome == "removed" || !run.remark.empty() ? "removed" : "finished",
         .text = ending_of(run),
         .nodes = split(run.nodes)});
}

void JobEventRecorder::note_gone(const View& view, const std::function<bool(std::string_view)>& is_read) {
  const auto now = view.plan().now;
  for (const auto index : finished_) {
    const auto& job = view.job(index);
    auto& known = known_.at(job.id);
    if (known.phase == Phase::over) continue;
    const bool has_run = known.phase >= Phase::running || job.started.value_or(known.started) != known.started;
    close(
        job.id, known,
        exit_event(std::min(job.ended.value_or(now), now), has_run, grounds_for(view, index, {JobAction::cancel}, "")));
  }
  for (auto entry = known_.begin(); entry != known_.end();) {
    auto& [id, known] = *entry;
    const bool stays = known.seen_in == views_ || !is_read(id);
    if (!stays && known.phase != Phase::over) close(id, known, exit_event(now, known.phase >= Phase::running, ""));
    entry = stays ? std::next(entry) : known_.erase(entry);
  }
}

std::int64_t JobEventRecorder::take_submissions(Instant since) {
  return std::ranges::count_if(std::exchange(submissions_, {}), [&](Instant at) { return at >= since; });
}

// Waiting for room and waiting for a limit are one phase, as thousands of jobs can go from one to the other each time
// that a job ends.
JobEventRecorder::Phase JobEventRecorder::phase_of(const View& view, JobIndex index, Phase before) {
  const auto state = view.job(index).state;
  if (state == JobState::running || state == JobState::exiting) return Phase::running;
  if (state == JobState::stranded) return before;
  switch (standing_of(view, index)) {
    case Standing::suspended: return Phase::suspended;
    case Standing::reserved: return Phase::reserved;
    case Standing::deferred: return Phase::deferred;
    case Standing::held: return Phase::held;
    case Standing::starting: return before == Phase::reserved ? before : Phase::waiting;
    default: return Phase::waiting;
  }
}

JobEventRecorder::Known& JobEventRecorder::find_or_add(const View& view, JobIndex index) {
  const auto& job = view.job(index);
  const auto [entry, is_new] = known_.try_emplace(job.id);
  auto& known = entry->second;
  if (!is_new && known.created == job.created) return known;
  if (!is_new && known.phase != Phase::over)
    close(job.id, known, {.at = job.created, .kind = "removed", .text = "as another job has its id"});
  find_.bind(job.short_id(), job.id, job.created);
  if (std::apply([&](auto&... each) { return find_.read_one(each...); }, columns_of(known))) return known;
  const auto who = view.granted(index);
  return known = add({.job = job.id,
                      .name = job.name,
                      .user = who.user.str(),
                      .group = who.group.str(),
                      .account = who.account.str(),
                      .queue = who.queue.str(),
                      .qos = who.qos.str(),
                      .project = job.project.str(),
                      .submitted = job.submitted,
                      .walltime = view.decision(index).walltime,
                      .procs = job.request.procs()},
                     job.created);
}

JobEventRecorder::Known JobEventRecorder::find_or_add(const RunRecord& run) {
  Known known;
  find_.bind(short_job_id(run.job), run.job, run.submitted);
  const bool is_found = std::apply([&](auto&... each) { return find_.read_one(each...); }, columns_of(known));
  return is_found ? known : add(run, run.submitted);
}

JobEventRecorder::Known JobEventRecorder::add(const RunRecord& job, Instant created) {
  Known known{
      .created = created, .user = Name{job.user}, .terms = {Name{job.queue}, Name{job.qos}, job.procs, job.walltime}};
  insert_.bind(short_job_id(job.job), job.job, created, job.submitted, job.name, job.user, job.group, job.account,
               job.project, job.queue, job.qos, job.procs, job.walltime);
  insert_.read_one(known.number);
  submissions_.push_back(job.submitted);
  tell(job.job, known,
       {.at = job.submitted,
        .kind = "submitted",
        .text = (job.name.empty() ? "" : job.name + ": ") + request_in_words(job.procs, job.walltime, job.queue)});
  return known;
}

void JobEventRecorder::note_changes(const View& view, JobIndex index, Known& known) {
  const auto& job = view.job(index);
  const auto& decision = view.decision(index);
  const auto now = view.plan().now;
  const auto& failures = view.record(index).failures;
  if (failures.count > 0 && failures.last > known.last_failure.value_or(failures.last)) {
    Event event{.at = failures.last, .kind = "refused", .text = "its start failed: " + failures.message};
    for (const auto node : failures.nodes) event.nodes.push_back(node.view());
    tell(job.id, known, std::move(event));
  }
  known.last_failure = failures.last;
  if (const Terms terms{job.credentials.queue, decision.qos, job.request.procs(), decision.walltime};
      terms != known.terms) {
    known.terms = terms;
    tell(job.id, known,
         {.at = now,
          .kind = "altered",
          .text = fmt::format("to {} with QOS {}", request_in_words(terms.procs, terms.walltime, terms.queue.view()),
                              terms.qos.view())});
    save(known);
  }
  const auto phase = phase_of(view, index, known.phase);
  const bool is_new_run = phase >= Phase::running && job.started && job.started != known.started;
  if (phase == known.phase && !is_new_run) return;
  note_phase(view, index, known, phase);
  known.phase = phase;
  save(known);
}

void JobEventRecorder::note_phase(const View& view, JobIndex index, Known& known, Phase phase) {
  const auto& job = view.job(index);
  const auto& record = view.record(index);
  const auto now = view.plan().now;
  const auto say = [&](std::string_view kind, std::string text) {
    tell(job.id, known, {.at = now, .kind = kind, .text = std::move(text), .nodes = names_of_nodes(job.allocation)});
  };
  const auto before = known.phase;
  const bool was_on_nodes = before == Phase::running || before == Phase::suspended;
  const bool is_on_nodes = phase >= Phase::running;
  const auto started = job.started.value_or(was_on_nodes ? known.started : now);
  const bool starts = is_on_nodes && (started != known.started || before < Phase::running);
  const auto changed = starts ? started : now;
  if (before == Phase::over) say("returned", "to the resource manager's list");
  if (was_on_nodes && (starts || !is_on_nodes)) {
    tell(job.id, known,
         {.at = changed,
          .kind = "requeued",
          .text = grounds_for(view, index, {JobAction::requeue, JobAction::checkpoint}, "in the resource manager")});
  }
  const bool was_restrained = before == Phase::held || before == Phase::deferred;
  if (was_restrained && phase != Phase::held && phase != Phase::deferred) {
    tell(job.id, known,
         {.at = std::min(changed, now),
          .kind = "released",
          .text = before == Phase::held ? "from its hold" : "from its deferral"});
  }
  if (starts) {
    known.started = started;
    tell(job.id, known,
         start_event(job.submitted, started, names_of_nodes(job.allocation), record.start && record.start->backfilled));
  }
  if (phase == Phase::held) say("held", restraint_of(view, index));
  if (phase == Phase::deferred) say("deferred", restraint_of(view, index));
  if (phase == Phase::suspended)
    say("suspended", grounds_for(view, index, {JobAction::suspend}, "in the resource manager"));
  if (phase == Phase::running && before == Phase::suspended && !starts)
    say("resumed", "on " + nodes_of(job.allocation));
  if (const auto [allocation, start] = placement_of(view, index); phase == Phase::reserved && allocation != nullptr)
    say("reserved", fmt::format("for {} on {}", format_date(start.value_or(now)), nodes_of(*allocation)));
}

void JobEventRecorder::close(std::string_view id, Known& known, Event event) {
  known.phase = Phase::over;
  save(known, event.at, fmt::format("{} {}", event.kind, event.text));
  tell(id, known, std::move(event));
}

void JobEventRecorder::tell(std::string_view id, const Known& known, Event event) {
  event.type = "job";
  event.about = short_job_id(id);
  event.user = known.user.view();
  events_.add(event);
}

void JobEventRecorder::save(const Known& known, std::optional<Instant> closed, std::string_view remark) {
  const auto& terms = known.terms;
  update_.run(terms.queue, terms.qos, terms.procs, terms.walltime, known.phase, known.started, closed, remark,
              known.number);
}

}  // namespace lanai::history
