// The server's jobs.
#include <array>

#include "base/contains.hpp"
#include "base/text.hpp"
#include "extensions.hpp"
#include "index_ranges.hpp"
#include "openpbs/complex.hpp"
#include "torque/job_reader.hpp"
#include "unreadable.hpp"

namespace lanai::openpbs {
namespace {

constexpr std::int64_t running = 42;
constexpr std::int64_t left_for_scheduler = 45;

JobState job_state(const Record& record, const ManagerHolds& holds) {
  const auto letter = record.get("job_state");
  const auto substate = parse_integer(record.get("substate")).value_or(running);
  if (letter == "F" || letter == "X" || letter == "M") return JobState::finished;
  if (record.name.find("[]") != std::string::npos) return JobState::array_parent;
  if (letter == "R") return substate == running ? JobState::running : JobState::launching;
  if (letter == "S" || letter == "U") return JobState::suspended;
  if (letter == "E") return JobState::exiting;
  if (letter == "H") return JobState::held;
  if (letter == "T") return JobState::staging;
  if (letter == "W") return JobState::timed;
  if (letter != "Q") throw Error{"its state is '{}'", letter};
  if (record.get("queue_type").starts_with('R')) return JobState::routing;
  return holds.any() ? JobState::held : JobState::queued;
}

// What the server or its own scheduler has written is nobody's to keep, once it is out of date.
bool is_servers_comment(std::string_view comment) {
  constexpr std::array<std::string_view, 5> openings{"Job run at", "Job Array Began",
                                                     "Not Running:", "Can Never Run:", "Job was sent for"};
  return std::ranges::any_of(openings, [&](std::string_view opening) { return comment.starts_with(opening); });
}

std::optional<Seconds> walltime_in(const Record& record) {
  for (const auto* const name : {"walltime", "max_walltime", "min_walltime"}) {
    const auto text = record.get("Resource_List", name);
    if (text.empty()) continue;
    if (const auto walltime = parse_clock_duration(cut(text, ".").first))
      return *walltime > Seconds{0} ? walltime : std::nullopt;
    throw Error{"{}={} is not a duration", name, text};
  }
  return std::nullopt;
}

Job identified(const Record& record) {
  Job job{.id = record.name,
          .name = std::string{record.get("Job_Name")},
          .submitter = Name{cut(record.get("Job_Owner"), "@").first}};
  const auto project = record.get("project") != "_pbs_project_default" ? record.get("project") : "";
  job.credentials = {.user = record.get("euser").empty() ? job.submitter : Name{record.get("euser")},
                     .group = Name{record.get("egroup")},
                     .account = Name{record.get("Account_Name").empty() ? project : record.get("Account_Name")},
                     .queue = Name{record.get("queue")}};
  job.project = Name{project};
  const auto queued = parse_epoch(record.get("qtime"));
  job.created = parse_epoch(record.get("ctime")).value_or(queued.value_or(Instant{}));
  job.submitted = queued.value_or(job.created);
  job.earliest_start = parse_epoch(record.get("Execution_Time"));
  job.estimated_start = parse_epoch(record.get("estimated", "start_time"));
  if (job.estimated_start == Instant{}) job.estimated_start.reset();
  job.start_count = parse_integer(record.get("run_count")).value_or(0);
  job.exit_status = parse_integer(record.get("Exit_status"));
  job.used = torque::read_consumption(record);
  job.walltime_used = parse_clock_duration(record.get("resources_used", "walltime"));
  job.dependencies = torque::read_dependencies(record.get("depend"));
  job.rerunnable = record.get("Rerunable") != "False";
  const auto has_hold = [&](char letter) { return record.get("Hold_Types").find(letter) != std::string_view::npos; };
  job.manager_holds = {.user = has_hold('u'), .operators = has_hold('o'), .system = has_hold('s')};
  if (has_hold('p')) job.manager_holds.other = Name{"its owner's password was refused"};
  return job;
}

}  // namespace

Complex::Want Complex::want_of(const Record& record) {
  const auto select =
      record.get("schedselect").empty() ? record.get("Resource_List", "select") : record.get("schedselect");
  return {std::string{select.empty() ? "1:ncpus=1" : select}, std::string{record.get("Resource_List", "place")},
          record.get("Resource_List", "walltime").empty() && !record.get("Resource_List", "min_walltime").empty()};
}

Request Complex::request_of(const Want& want) const {
  auto chunks = read_chunks(want.select, definitions_);
  for (auto& each : chunks) {
    if (!each.vnode.empty())
      each.group.host = hosts_.node_of(each.vnode).empty() ? each.vnode : hosts_.node_of(each.vnode);
  }
  auto request = request_for(chunks, want.place);
  for (const auto word : split(want.place, ":")) {
    if (!word.starts_with("group=")) continue;
    auto sets = hosts_.groups_by(cut(word, "=").second);
    if (sets.empty()) throw Error{"it asks for {}, and no vnode has that resource", word};
    request.wishes.edit().node_set = {NodeSetRule::Policy::one_of, NodeSetRule::Attribute::feature, std::move(sets),
                                      true};
  }
  return request;
}

// The resources qos and x are a site's to define, for what TORQUE's users say with -W x=.
void Complex::read_request(const Record& record, Job& job) const {
  const auto want = want_of(record);
  job.walltime = walltime_in(record);
  job.request = request_of(want);
  if (want.shrinks) job.unapplied.emplace_back("min_walltime");
  const auto queue = job.credentials.queue;
  const auto reservation = reservations_.find(queue);
  job.request.needs_reservation = reservation != reservations_.end();
  if (job.request.needs_reservation)
    job.request.reservation = reservation->second.empty() ? queue : reservation->second;
  for (const auto& [attribute, name, value] : record.attributes) {
    if (attribute != "Resource_List" || management_.pool.empty() || value.empty() || !is_digit(value.front()) ||
        value.find_first_of(":=") != std::string::npos)
      continue;
    if (!definitions_.is_counted_server_wide(name)) continue;
    for (const auto scope : {std::string_view{}, queue.view()}) {
      if (const auto pool = pool_name(name, value, scope); management_.pool.contains(pool))
        job.request.wishes.edit().generic.raise_to(pool,
                                                   definitions_.amount(name, value, Definitions::Rounding::up).amount);
    }
  }
  job.credentials.qos = Name{record.get("Resource_List", "qos")};
  apply_extensions(record.get("Resource_List", "x"), job);
}

Job Complex::read_job(const Record& record) const {
  auto job = identified(record);
  attempt_request(job, [&] { read_request(record, job); });
  attempt(job, [&] { job.state = job_state(record, job.manager_holds); });
  if (job.submitted == Instant{} && job.unreadable.empty()) job.unreadable = "it has no time of submission";
  job.never_offered = (job.state == JobState::held || job.state == JobState::timed) && record.get("etime").empty();
  if (const auto comment = record.get("comment"); !is_servers_comment(comment)) job.comment = comment;
  if (!is_waiting(job.state)) {
    job.started = parse_epoch(record.get("stime"));
    attempt(job, [&] { job.allocation = hosts_.allocation_of(record.get("exec_vnode")); });
  }
  if (job.state == JobState::finished)
    job.ended = parse_epoch(record.get(record.get("obittime").empty() ? "mtime" : "obittime"));
  // A subjob must be the same job before and after it starts.
  const auto array = arrays_.find(fmt::format("{}[]{}", cut(job.id, "[").first, cut(job.id, "]").second));
  if (array == arrays_.end()) return job;
  job.created = array->second->created;
  job.submitted = array->second->submitted;
  job.takes_comments = false;
  return job;
}

void Complex::read_run(const Record& record, Job& job) const {
  if (job.credentials.account.empty()) job.credentials.account = identified(record).credentials.account;
  job.walltime = walltime_in(record);
  job.request = request_of(want_of(record));
  job.allocation = hosts_.allocation_of(record.get("exec_vnode"));
}

void Complex::remember(const Job& job, const Want& want) {
  wants_[job.id] = std::make_shared<const Want>(want);
  for (const auto& group : job.request.groups) asked_.insert(group.features.begin(), group.features.end());
  if (const auto& rule = job.request.wishes->node_set) asked_.insert(rule->names.begin(), rule->names.end());
}

void Complex::add_job(const Record& record) {
  if (foreign_queues_.contains(record.get("queue"))) return;
  auto job = read_job(record);
  if (is_waiting(job.state)) remember(job, want_of(record));
  if (holds_nodes(job.state)) attempt(job, [&] { hosts_.occupy(record.get("exec_vnode"), holds_procs(job.state)); });
  if (job.state == JobState::suspended && parse_integer(record.get("substate")) == left_for_scheduler)
    reading_.petitions.push_back({Petition::Kind::resume, {.id = job.id}});
  if (job.state == JobState::array_parent) attempt(job, [&] { read_indexes(record.get("array_indices_remaining")); });
  const auto& added = jobs_.emplace_back(std::make_shared<const Job>(std::move(job)));
  if (added->state == JobState::array_parent) arrays_.emplace(added->id, added);
}

// The server lists only the subjobs that have begun. The first of the others speaks for the array in its comment.
void Complex::add_subjobs(const Record& array, const Job& parent, const std::vector<Record>& listed) {
  auto subjob = parent;
  const auto letter = array.get("job_state");
  subjob.state = letter == "W" ? JobState::timed : JobState::queued;
  if (letter == "T" || letter == "E") subjob.state = JobState::staging;
  if (letter == "H" || parent.manager_holds.any()) subjob.state = JobState::held;
  if (array.get("queue_type").starts_with('R')) subjob.state = JobState::routing;
  subjob.start_count = 0;
  subjob.exit_status.reset();
  std::vector<std::int64_t> indexes;
  attempt(subjob, [&] { indexes = read_indexes(array.get("array_indices_remaining")); });
  auto slots = parse_integer(array.get("max_run_subjobs")).value_or(unlimited);
  std::set<std::string_view> known;
  for (const auto& each : listed) {
    known.insert(each.name);
    if (each.get("job_state").find_first_of("RSUE") != std::string_view::npos) --slots;
  }
  for (const auto index : indexes) {
    subjob.id = fmt::format("{}[{}]{}", cut(parent.id, "[").first, index, cut(parent.id, "]").second);
    if (slots-- <= 0 && subjob.state == JobState::queued) {
      subjob.state = JobState::held;
      subjob.manager_holds.array_slot = true;
    }
    if (known.contains(subjob.id)) continue;
    wants_[subjob.id] = wants_.at(parent.id);
    jobs_.push_back(std::make_shared<const Job>(subjob));
    subjob.takes_comments = false;
    subjob.comment.clear();
    subjob.estimated_start.reset();
  }
}

}  // namespace lanai::openpbs
