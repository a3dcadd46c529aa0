// The part of Complex that reads jobs.
#include <array>

#include "base/contains.hpp"
#include "base/text.hpp"
#include "common/extensions.hpp"
#include "common/index_ranges.hpp"
#include "common/unreadable.hpp"
#include "model/job_changes.hpp"
#include "openpbs/attributes.hpp"
#include "openpbs/complex.hpp"
#include "openpbs/run_limits.hpp"
#include "torque/job_reader.hpp"

namespace lanai::openpbs {
namespace {

// Values of a job's substate.
constexpr std::int64_t running = 42;
constexpr std::int64_t awaiting_resume = 45;  // suspended, and waiting for the scheduler to resume it

JobState job_state(const Record& record, const ManagerHolds& holds) {
  const auto state = record.get("job_state");
  const auto substate = parse_integer(record.get("substate")).value_or(running);
  if (state == "F" || state == "X" || state == "M") return JobState::finished;
  if (record.name.find("[]") != std::string::npos) return JobState::array_parent;
  if (state == "R") return substate == running ? JobState::running : JobState::launching;
  if (state == "S" || state == "U") return JobState::suspended;
  if (state == "E") return JobState::exiting;
  if (state == "H") return JobState::held;
  if (state == "T") return JobState::staging;
  if (state == "W") return JobState::timed;
  if (state != "Q") throw Error{"its state is '{}'", state};
  if (record.get("queue_type").starts_with('R')) return JobState::routing;
  return holds.any() ? JobState::held : JobState::queued;
}

// Whether the server or pbs_sched wrote the comment. Lanai may overwrite such a comment, unlike a person's.
bool is_servers_comment(std::string_view comment) {
  constexpr std::array<std::string_view, 5> openings{"Job run at", "Job Array Began",
                                                     "Not Running:", "Can Never Run:", "Job was sent for"};
  return std::ranges::any_of(openings, [&](std::string_view opening) { return comment.starts_with(opening); });
}

bool is_waiting_record(const Record& record) {
  return record.get("job_state").find_first_of("QHWB") != std::string_view::npos;
}

std::optional<Seconds> requested_time(const Record& record, std::string_view name) {
  const auto text = record.get("Resource_List", name);
  if (text.empty()) return std::nullopt;
  const auto time = parse_clock_duration(cut(text, ".").first);
  if (!time) throw Error{"{}={} is not a duration", name, text};
  return time;
}

// A waiting shrink-to-fit job may have a walltime from an earlier run, which counts only if it has no max_walltime.
void read_walltimes(const Record& record, Job& job) {
  job.walltime = requested_time(record, "walltime");
  if (is_waiting_record(record)) job.min_walltime = requested_time(record, "min_walltime");
  if (const auto longest = requested_time(record, "max_walltime"); longest && (job.min_walltime || !job.walltime))
    job.walltime = longest;
  job.soft_walltime = requested_time(record, "soft_walltime");
  if (job.walltime == Seconds{0}) job.walltime.reset();
  if (job.soft_walltime == Seconds{0}) job.soft_walltime.reset();
  if (job.soft_walltime) job.estimated_soft_walltime = parse_clock_duration(record.get("estimated", "soft_walltime"));
}

Job read_basic_attributes(const Record& record) {
  Job job{.id = record.name,
          .name = std::string{record.get("Job_Name")},
          .submitter = Name{cut(record.get("Job_Owner"), "@").first}};
  const auto project = record.get("project") != "_pbs_project_default" ? record.get("project") : "";
  job.credentials = {.user = record.get("euser").empty() ? job.submitter : Name{record.get("euser")},
                     .group = Name{record.get("egroup")},
                     .account = Name{record.get("Account_Name").empty() ? project : record.get("Account_Name")},
                     .queue = Name{record.get("queue")}};
  job.project = Name{project};
  job.credentials.project = Name{project.empty() ? "_pbs_project_default" : project};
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
  const auto has_hold = [&](char state) { return record.get("Hold_Types").find(state) != std::string_view::npos; };
  job.manager_holds = {.user = has_hold('u'), .operators = has_hold('o'), .system = has_hold('s')};
  if (has_hold('p')) job.manager_holds.other = Name{"its owner's password was refused"};
  return job;
}

}  // namespace

Complex::SelectSpec Complex::spec_of(const Record& record) const {
  std::vector<const Record*> defaults;
  for (const auto owner : {record.get("queue"), std::string_view{}}) {
    if (const auto found = default_chunk_records_.find(owner); found != default_chunk_records_.end())
      defaults.push_back(&found->second);
  }
  return {full_select(record, defaults), std::string{record.get("Resource_List", "place")}};
}

// A job's own place=group overrides its queue's node_group_key, and that overrides the server's. Neither of the last
// two applies inside a reservation.
Request Complex::request_of(const std::vector<Chunks>& chunks, std::string_view place, Name queue) const {
  auto request = request_for(chunks, place);
  std::vector<Name> keys;
  const auto site_keys = placement_keys_.find(placement_keys_.contains(queue) ? queue : Name{});
  if (site_keys != placement_keys_.end() && !reservations_.contains(queue)) keys = site_keys->second;
  for (const auto word : split(place, ":")) {
    if (word.starts_with("group=")) keys = {Name{cut(word, "=").second}};
  }
  if (!keys.empty()) request.constraints.edit().node_set.emplace(placement_sets_).names = std::move(keys);
  return request;
}

// A site may define the resources `qos` and `x`, so that jobs can give the extensions that TORQUE takes with -W x=.
void Complex::read_request(const Record& record, Job& job) const {
  const auto spec = spec_of(record);
  read_walltimes(record, job);
  const auto chunks = read_chunks(spec.select, definitions_);
  job.request = request_of(chunks, spec.place, job.credentials.queue);
  for (const auto& part : chunks) {
    for (const auto& name : part.unchecked) {
      auto text = name + ", which the resources line of sched_config leaves out";
      if (!contains(job.unapplied, text)) job.unapplied.push_back(std::move(text));
    }
  }
  for (const auto feature : job.request.groups.front().features) {
    if (feature.view().starts_with("eoe=") && is_waiting_record(record) && hosts_.lacks_power_profile(feature))
      note_restriction("eoe", feature.str() + ", for which a vnode's power profile must be changed", job);
  }
  const auto queue = job.credentials.queue;
  const auto reservation = reservations_.find(queue);
  job.request.needs_reservation = reservation != reservations_.end();
  if (job.request.needs_reservation)
    job.request.reservation = reservation->second.empty() ? queue : reservation->second;
  const bool lacks_sums =
      record.get("Resource_List", "nodect").empty() && !(limited_resources_.empty() && manager_info_.pool.empty());
  lacks_sums ? read_job_wide_resources(with_sums(record, spec.select), job) : read_job_wide_resources(record, job);
  job.credentials.qos = Name{record.get("Resource_List", "qos")};
  apply_extensions(record.get("Resource_List", "x"), job);
}

void Complex::read_job_wide_resources(const Record& record, Job& job) const {
  const auto queue = job.credentials.queue;
  auto needs = queue.empty() ? Resources{} : pool_needs(record, queue.view());
  for (const auto& [pool, amount] : pool_needs(record, "")) {
    // A job in a reservation uses the reservation's share of the server's pool, so it is not counted against that
    // again.
    const auto resource = cut(pool.view(), "@").first;
    const bool is_reserved = job.request.needs_reservation &&
                             (resource != pool.view() || needs[Name{fmt::format("{}@{}", resource, queue.view())}] > 0);
    if (!is_reserved) needs.add(pool, amount);
  }
  if (!needs.empty()) job.request.constraints.edit().generic = std::move(needs);

  for (const auto& [attribute, name, value] : record.attributes) {
    if (attribute != "Resource_List") continue;
    if (limited_resources_.contains(name)) {
      const auto [counted, amount] = limited_amount(name, value, definitions_, ResourceDefinitions::Rounding::up);
      job.request.constraints.edit().totals.add(counted, amount);
    }
    for (auto [rule, end] = rules_by_resource_.equal_range(name); rule != end && value != "0"; ++rule)
      job.request.constraints.edit().subject_to.push_back(rule->second);
  }
}

Job Complex::read_job(const Record& record) const {
  auto job = read_basic_attributes(record);
  try_read_request(job, [&] { read_request(record, job); });
  attribute_table().review_job(record, job);
  try_read(job, [&] { job.state = job_state(record, job.manager_holds); });
  if (job.submitted == Instant{} && job.unreadable.empty()) job.unreadable = "it has no time of submission";
  job.never_offered = (job.state == JobState::held || job.state == JobState::timed) && record.get("etime").empty();
  if (const auto comment = record.get("comment"); !is_servers_comment(comment)) job.comment = comment;
  if (!is_waiting(job.state)) {
    job.started = parse_epoch(record.get("stime"));
    try_read(job, [&] { job.allocation = hosts_.allocation_of(record.get("exec_vnode")); });
  }
  if (job.state == JobState::finished)
    job.ended = parse_epoch(record.get(record.get("obittime").empty() ? "mtime" : "obittime"));
  order_.read_job(record, job);
  // Use the array's times, so that a subjob has the same identity before and after it starts.
  const auto array = arrays_.find(array_id_of(job.id));
  if (array == arrays_.end()) return job;
  job.created = array->second->created;
  job.submitted = array->second->submitted;
  job.queue_rank = array->second->queue_rank;
  job.takes_comments = false;
  return job;
}

void Complex::read_run(const Record& record, Job& job) const {
  if (job.credentials.account.empty()) job.credentials.account = read_basic_attributes(record).credentials.account;
  read_walltimes(record, job);
  job.request = request_of(spec_of(record), job.credentials.queue);
  job.allocation = hosts_.allocation_of(record.get("exec_vnode"));
}

void Complex::remember_request(const Job& job, std::shared_ptr<const SelectSpec> spec) {
  specs_[job.id] = std::move(spec);
  for (const auto& [pool, amount] : job.request.constraints->generic) {
    if (!manager_info_.pool.contains(pool) && pool.view().find('=') != std::string_view::npos)
      manager_info_.add_to_pool(pool, 0);  // see pool_needs()
  }
  for (const auto& group : job.request.groups) requested_features_.insert(group.features.begin(), group.features.end());
}

void Complex::add_job(const Record& record) {
  if (const auto foreign = foreign_queues_.find(record.get("queue")); foreign != foreign_queues_.end()) {
    manager_info_.foreign_jobs.emplace(
        short_job_id(record.name), fmt::format("its queue, {}, is in partition {}, which has a scheduler of its own",
                                               foreign->first, foreign->second));
    return;
  }
  if (const auto maximum = parse_integer(record.get("max_run_subjobs")))
    subjob_limits_.emplace(array_id_of(record.name), *maximum);
  auto job = read_job(record);
  if (is_waiting(job.state)) remember_request(job, std::make_shared<const SelectSpec>(spec_of(record)));
  if (holds_procs(job.state)) hosts_.account_for_exclusive(record.get("exec_vnode"), job.request.sharing);
  if (job.state == JobState::suspended) hosts_.forbid_provisioning(job.allocation);
  for (const auto& [pool, amount] : job.request.constraints->generic) {
    if (holds_procs(job.state) || (holds_nodes(job.state) && job.keeps_while_suspended(pool)))
      pools_in_use_.add(pool, amount);
  }
  // The server's resources_assigned counts a reservation once, and does not count the jobs inside it.
  if (holds_nodes(job.state) && !reservations_.contains(job.credentials.queue))
    try_read(job, [&] { hosts_.account_for_assigned(record.get("exec_vnode"), holds_procs(job.state), false); });
  const bool awaits_resume =
      job.state == JobState::suspended && parse_integer(record.get("substate")) == awaiting_resume;
  if (awaits_resume && !job.ranking->preempted)
    poll_result_.rm_requests.push_back({RmRequest::Kind::resume, {.id = job.id}});
  if (job.state == JobState::array_parent) try_read(job, [&] { read_indexes(record.get("array_indices_remaining")); });
  const auto& added = jobs_.emplace_back(std::make_shared<const Job>(std::move(job)));
  if (awaits_resume) awaiting_resume_.push_back(added);
  if (added->state == JobState::array_parent) arrays_.emplace(added->id, added);
}

void Complex::add_unchanged_job(const std::string& id, const Complex& earlier) {
  const auto& foreign_jobs = earlier.manager_info_.foreign_jobs;
  if (const auto foreign = foreign_jobs.find(std::string{short_job_id(id)}); foreign != foreign_jobs.end()) {
    manager_info_.foreign_jobs.insert(*foreign);
    return;
  }
  const auto& cluster = *earlier.poll_result_.cluster;
  const auto index = cluster.find_job(id);
  const auto spec = earlier.specs_.find(id);
  // Either is missing only if the job left and regained its state between the listing and the fetch of one poll.
  if (!index || spec == earlier.specs_.end()) throw Error{"job {} changed while it was being read", id};
  remember_request(*jobs_.emplace_back(cluster.jobs()[*index]), spec->second);
}

void Complex::share_equal_jobs(const Snapshot& earlier) {
  std::vector<JobIndex> added;
  compare_jobs(earlier.jobs(), jobs_, ignore_jobs, [&](JobIndex index) { added.push_back(index); }, ignore_jobs);
  for (const auto index : added) {
    const auto known = earlier.find_job(jobs_[index]->id);
    if (known && earlier.job(*known) == *jobs_[index]) jobs_[index] = earlier.jobs()[*known];
  }
}

// The server lists only the subjobs that have begun, so this creates the others. Only the first of those takes comments
// and estimates, which are written to the array.
void Complex::add_subjobs(const Record& array, const Job& parent, const std::set<std::string, std::less<>>& listed) {
  auto subjob = parent;
  const auto state = array.get("job_state");
  subjob.state = state == "W" ? JobState::timed : JobState::queued;
  if (state == "T" || state == "E") subjob.state = JobState::staging;
  if (state == "H" || parent.manager_holds.any()) subjob.state = JobState::held;
  if (array.get("queue_type").starts_with('R')) subjob.state = JobState::routing;
  subjob.start_count = 0;
  subjob.exit_status.reset();
  std::vector<std::int64_t> indexes;
  try_read(subjob, [&] { indexes = read_indexes(array.get("array_indices_remaining")); });
  for (const auto index : indexes) {
    subjob.id = fmt::format("{}[{}]{}", cut(parent.id, "[").first, index, cut(parent.id, "]").second);
    if (listed.contains(subjob.short_id())) continue;
    specs_[subjob.id] = specs_.at(parent.id);
    jobs_.push_back(std::make_shared<const Job>(subjob));
    subjob.takes_comments = false;
    subjob.comment.clear();
    subjob.estimated_start.reset();
  }
}

// Applies max_run_subjobs. Running subjobs take slots first, then the suspended ones that wait for the scheduler to
// resume them, and then queued ones in order. The other queued subjobs are held, unless a qrun overrides the limit.
void Complex::hold_subjobs_beyond_their_limit(std::span<const std::string> qruns) {
  if (subjob_limits_.empty()) return;
  const auto takes_slot = [&](const Job& job) {
    const auto slots = subjob_limits_.find(array_id_of(job.id));
    return slots == subjob_limits_.end() || slots->second-- > 0;
  };
  for (const auto& job : jobs_) {
    if (holds_procs(job->state)) takes_slot(*job);
  }
  for (const auto& job : awaiting_resume_) {
    if (takes_slot(*job)) continue;
    std::erase_if(poll_result_.rm_requests, [&](const RmRequest& each) { return each.job.id == job->id; });
  }
  for (auto& job : jobs_) {
    if (job->state != JobState::queued || takes_slot(*job) || contains(qruns, job->id)) continue;
    auto held = *job;
    held.state = JobState::held;
    held.manager_holds.array_slot = true;
    job = std::make_shared<const Job>(std::move(held));
  }
}

}  // namespace lanai::openpbs
