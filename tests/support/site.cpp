#include "support/site.hpp"

#include <fmt/core.h>

#include "base/text.hpp"
#include "config/loader.hpp"
#include "daemon/api/reservation_request.hpp"
#include "explain/reports/reporter.hpp"
#include "explain/wording/interventions.hpp"
#include "sched/accounting/accountant.hpp"
#include "sched/policy/interventions.hpp"
#include "sched/policy/prediction.hpp"
#include "sched/policy/starts.hpp"
#include "torque/attributes.hpp"
#include "torque/job_reader.hpp"
#include "torque/node_reader.hpp"
#include "torque/server_reader.hpp"

namespace lanai::test {
namespace {

std::tuple<std::size_t, Allocation, Instant> where_and_when(const Verdict& verdict) {
  if (const auto* starts = std::get_if<Starts>(&verdict)) return {verdict.index(), starts->allocation, {}};
  if (const auto* reserved = std::get_if<Reserved>(&verdict))
    return {verdict.index(), reserved->allocation, reserved->start};
  return {verdict.index(), {}, {}};
}

// Every pass of every test is compared with a pass from scratch, which shows that the PassCache never affects a result.
void expect_same(const Plan& kept, const Plan& fresh) {
  EXPECT_EQ(kept.queue, fresh.queue);
  EXPECT_EQ(kept.starts, fresh.starts);
  EXPECT_EQ(kept.interventions, fresh.interventions);
  EXPECT_EQ(*kept.reservations, *fresh.reservations);
  EXPECT_EQ(kept.next_change, fresh.next_change);
  EXPECT_EQ(kept.adaptive, fresh.adaptive);
  const auto same = [](const Decision& left, const Decision& right) {
    return where_and_when(left.verdict) == where_and_when(right.verdict) && left.priority == right.priority &&
           left.walltime == right.walltime && left.eligible_time == right.eligible_time &&
           (left.predicted_run == nullptr || *left.predicted_run == *right.predicted_run) &&
           (left.record && right.record ? *left.record == *right.record : left.record == right.record);
  };
  ASSERT_EQ(kept.decisions.size(), fresh.decisions.size());
  for (JobIndex job = 0; job < kept.decisions.size(); ++job)
    EXPECT_TRUE(same(kept.decisions[job], fresh.decisions[job])) << job;
}

}  // namespace

rm::Record record_of(std::string_view name, std::string_view attributes) {
  rm::Record record{.name = std::string{name}};
  for (const auto word : split(attributes)) {
    const auto [key, value] = cut(word, "=");
    const auto [attribute, resource] = cut(key, ".");
    record.attributes.push_back({std::string{attribute}, std::string{resource}, std::string{value}});
  }
  return record;
}

Job job_of(std::string_view id, std::string_view resources, std::string_view attributes, Instant submitted) {
  std::string words{attributes};
  for (const auto resource : split(resources, ",")) words += fmt::format(" Resource_List.{}", resource);
  const auto user =
      record_of("", attributes).get("euser").empty() ? "alice" : std::string{record_of("", attributes).get("euser")};
  words += fmt::format(" Job_Owner={}@head egroup=staff queue=batch job_state=Q qtime={}", user, to_epoch(submitted));
  return torque::read_job(record_of(id, words));
}

std::shared_ptr<const Config> config_of(std::string_view text) {
  auto loaded = parse_config(text, "/nowhere/maui.cfg");
  EXPECT_FALSE(has_errors(loaded.diagnostics)) << text;
  return std::make_shared<const Config>(std::move(loaded.config));
}

Site& Site::nodes(int count, std::string_view attributes) {
  for (int made = 0; made < count; ++made) {
    const auto record = record_of(fmt::format("node{}", nodes_.size() + 1), fmt::format("{} state=free", attributes));
    nodes_.push_back(torque::NodeReader{{}}.read(record, loads_.emplace_back()));
  }
  return *this;
}

Site& Site::queue(std::string_view name, std::string_view attributes) {
  queues_.push_back(
      torque::read_queue(queue_records_.emplace_back(record_of(name, fmt::format("{} started=True", attributes)))));
  return *this;
}

Site& Site::server(std::string_view attributes) {
  server_ = record_of("head", attributes);
  return *this;
}

Node& Site::node(std::string_view name) {
  return nodes_.at(static_cast<std::size_t>(std::ranges::find(nodes_, Name{name}, &Node::name) - nodes_.begin()));
}

Job& Site::job(std::string_view id) {
  return jobs_.at(static_cast<std::size_t>(std::ranges::find(jobs_, id, &Job::id) - jobs_.begin()));
}

std::string Site::submit(std::string_view resources, Seconds walltime, std::string_view attributes) {
  jobs_.push_back(
      job_of(std::to_string(++last_id_), fmt::format("{},walltime={}", resources, walltime.count()), attributes, now_));
  return jobs_.back().id;
}

std::string Site::running(std::string_view exec_host, Seconds left, std::string_view attributes) {
  return submit("", left,
                fmt::format("{} job_state=R exec_host={} start_time={}", attributes, exec_host, to_epoch(now_)));
}

std::vector<std::string> Site::pass() { return pass(nullptr); }
std::vector<std::string> Site::pass_refusing(const Refusal& refusal) { return pass(&refusal); }

// Unchanged jobs and nodes are the same objects as in the last Snapshot, as they are from a real adapter.
std::shared_ptr<const Snapshot> Site::snapshot() const {
  const auto* last = view_ ? &view_->cluster() : nullptr;
  Snapshot::Jobs jobs;
  for (const auto& each : jobs_) {
    const auto known = last != nullptr ? last->find_job(each.id) : std::nullopt;
    jobs.push_back(known && last->job(*known) == each ? last->jobs()[*known] : std::make_shared<const Job>(each));
  }
  auto manager = torque::read_manager_info(server_, queue_records_, RuleReview{torque::attribute_table()});
  manager.rules.order = more_rules_.order;
  std::ranges::copy(more_rules_.limits, std::back_inserter(manager.rules.limits));
  const bool same_nodes = last != nullptr && std::ranges::equal(nodes_, last->nodes());
  return std::make_shared<const Snapshot>(same_nodes ? last->shared_nodes() : std::make_shared<const NodeList>(nodes_),
                                          queues_, std::move(jobs), loads_, std::vector{std::move(manager)});
}

std::vector<std::string> Site::pass(const Refusal* refusal) {
  const auto cluster = snapshot();
  state_.apply({.accounts = Accountant{*config_}.update_usage(*cluster, state_, now_).changes});
  state_.apply(reconcile(*cluster, *config_, state_, now_));
  auto plan = scheduler_->schedule(*cluster, state_, now_);
  expect_same(plan, Scheduler{config_}.schedule(*cluster, state_, now_));
  view_ = std::make_shared<const View>(cluster, config_, std::move(plan), View::Effect::made, view_.get());
  state_.apply(view_->plan().changes);
  state_.apply(record_actions(*cluster, *config_, view_->plan()));

  std::vector<std::string> done;
  for (const auto index : view_->plan().starts) {
    auto& each = jobs_[index];
    done.push_back(each.id);
    if (refusal != nullptr) {
      state_.apply(record_refusal(each, *refusal, *config_, state_, now_));
      continue;
    }
    each.state = JobState::running;
    each.started = now_;
    each.allocation = std::get<Starts>(view_->decision(index).verdict).allocation;
    ++each.start_count;
  }
  for (const auto& [index, intervention] : view_->plan().interventions) {
    done.push_back(fmt::format("{} {}", past_participle(intervention.action), jobs_[index].id));
    act_on(jobs_[index], intervention.action, refusal);
  }
  return done;
}

void Site::act_on(Job& each, JobAction act, const Refusal* refusal) {
  if (refusal != nullptr) {
    auto record = state_.draft(each.id, each.created);
    record_failure(record, refusal->message);
    state_.jobs.insert({each.id, std::make_shared<const JobRecord>(record)});
  } else if (act == JobAction::cancel) {
    finish(each.id);
  } else if (act == JobAction::suspend || act == JobAction::resume) {
    each.state = act == JobAction::suspend ? JobState::suspended : JobState::running;
  } else {
    each.state = JobState::queued;
    each.started.reset();
    each.allocation.clear();
    each.used = {};
  }
}

std::string Site::setres(const ReservationRequest& request) {
  state_.reservation_records = create_reservation(reservation_spec_of(request, "root", now_), view_->cluster(),
                                                  *config_, view_->plan(), state_.reservation_records);
  return state_.reservation_records.back().key;
}

void Site::releaseres(std::string_view id) {
  state_.reservation_records =
      release_reservation(find_reservation(*view_->plan().reservations, id), state_.reservation_records);
}

void Site::teach(std::string_view resources, Seconds walltime, Seconds run, std::string_view attributes, int times) {
  auto each = job_of("0", resources, attributes);
  each.walltime = walltime;
  const auto user = each.credentials.user;
  for (; times > 0; --times) {
    RuntimeHistories changes;
    learn({user, {traits_of(each), run}, suggested_run(state_.runtime_histories, user, traits_of(each)), now_},
          state_.runtime_histories, changes);
    state_.runtime_histories.apply(changes);
  }
}

void Site::setspri(std::string_view id, SystemPriority priority) {
  const Job* one = &job(id);
  state_.apply(set_system_priority(priority, {&one, 1}, state_));
}

std::string Site::reserved(std::string_view id) const {
  std::vector<std::string> parts;
  for (const auto& [node, tasks, extra, exclusive] : find_reservation(*view_->plan().reservations, id).nodes)
    parts.push_back(fmt::format("{}:{}", node.view(), tasks));
  return join(parts, "+");
}

void Site::finish(std::string_view id) {
  job(id).state = JobState::finished;
  job(id).ended = now_;
  job(id).allocation.clear();
}

void Site::remove(std::string_view id) {
  std::erase_if(jobs_, [&](const Job& each) { return each.id == id; });
}

void Site::change_holds(std::string_view id, const HoldChange& change) {
  const Job* one = &job(id);
  state_.apply(lanai::change_holds(change, {&one, 1}, state_, now_));
}

JobDetail Site::report(std::string_view id) const {
  return Reporter{*view_}.detail(view_->cluster().find_job(id).value(), true);
}

std::string Site::hosts(std::string_view id) const {
  std::vector<std::string> parts;
  for (const auto& [name, procs] : report(id).nodes) parts.push_back(fmt::format("{}:{}", name, procs));
  return join(parts, "+");
}

}  // namespace lanai::test
